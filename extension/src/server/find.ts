import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { installedServer } from "./install";

/** The command that runs the server, or nothing. A workspace has no say in it: the setting is the machine's. */
export async function findServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string[]> {
  const chosen = vscode.workspace.getConfiguration("dossier").get<string[]>("serverCommand", []);
  if (chosen.length) return chosen;
  const installed = installedServer(context);
  if (installed) return [installed];
  const wanted = release(context.extension.packageJSON.version);
  try {
    const { stdout } = await promisify(execFile)("dossier", ["--version"], { cwd: context.extensionPath });
    if (stdout.startsWith("dossier ") && release(stdout) === wanted) return ["dossier"];
    log.info(`The dossier on the PATH is “${stdout.trim()}”, and this extension needs ${wanted}.`);
  } catch (error) {
    log.info(`No dossier on the PATH answers: ${error}`);
  }
  return [];
}

/** Versions with the same first two numbers speak the same protocol. */
function release(version: string): string | undefined {
  return version.match(/\d+\.\d+/)?.[0];
}
