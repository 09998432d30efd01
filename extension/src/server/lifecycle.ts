import * as vscode from "vscode";
import { command, inert } from "../commands";
import type { Server } from "./client";
import { installedServer, installServer } from "./install";

const WAS_OFFERED = "installWasOffered";

/** Starts the server, offers once to install it, and starts it again when its command changes. */
export function manageServer(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  // A second click joins the install that is under way.
  let installing: Promise<boolean> | undefined;

  async function install(): Promise<void> {
    try {
      if (!installedServer(context)) {
        installing ??= installServer(context, server.log).finally(() => (installing = undefined));
        if (!(await installing)) return;
      }
      // The next release needs an environment of its own, and may ask again.
      await context.globalState.update(WAS_OFFERED, undefined);
      await server.start();
    } catch (error) {
      const message = `Dossier could not install its server. ${(error as Error).message}`;
      const choice = await vscode.window.showErrorMessage(inert(message), "Try Again", "Show Log");
      if (choice === "Try Again") await install();
      if (choice === "Show Log") server.log.show();
    }
  }

  async function start(): Promise<void> {
    await server.start();
    if (server.state !== "missing" || context.globalState.get(WAS_OFFERED)) return;
    await context.globalState.update(WAS_OFFERED, true);
    const offer = "Dossier needs its server. Install it in a private Python environment? That takes about 800 MB.";
    const choice = await vscode.window.showInformationMessage(offer, "Install", "Use My Own");
    if (choice === "Install") await install();
    if (choice === "Use My Own") await openSettings("dossier.serverCommand");
  }

  async function offerRestart(): Promise<void> {
    const message = "Dossier's server could not start, or keeps crashing.";
    const choice = await vscode.window.showErrorMessage(message, "Restart", "Show Log");
    if (choice === "Restart") await server.start();
    if (choice === "Show Log") server.log.show();
  }

  void start();
  return vscode.Disposable.from(
    server.onDidChangeState(() => server.state === "failed" && offerRestart()),
    command("installServer", install),
    command("restartServer", () => server.start()),
    command("showLog", () => server.log.show()),
    command("openSettings", () => openSettings(`@ext:${context.extension.id}`)),
    command("getStarted", () =>
      vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#tour`),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("dossier.serverCommand")) void start();
      else if (change.affectsConfiguration("dossier")) void server.sendSettings();
    }),
  );
}

function openSettings(query: string): Thenable<unknown> {
  return vscode.commands.executeCommand("workbench.action.openSettings", query);
}
