// Builds a private environment for the server, from the wheel that the extension holds.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

const IS_WINDOWS = process.platform === "win32";
const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"].map(
  (name): Command => [name],
);
// Windows has one launcher for all its Pythons.
const LAUNCHERS = IS_WINDOWS ? ["-3.14", "-3.13", "-3.12", "-3.11"].map((version): Command => ["py", version]) : [];
// Not every Mac has wheels for Python 3.14, and Windows has them only for x86-64, which it also runs on ARM.
const PYTHON_FOR_UV = IS_WINDOWS
  ? "cpython->=3.11,<3.15-windows-x86_64"
  : `>=3.11,<${process.platform === "darwin" ? "3.14" : "3.15"}`;
// It fails, saying why, where the Python that runs it has no wheels.
const CHECK = "platforms.py";

type Command = [program: string, ...words: string[]];
type Run = (...command: Command) => Promise<void>;

function environment(context: vscode.ExtensionContext): string {
  return join(context.globalStorageUri.fsPath, `server-${context.extension.packageJSON.version}`);
}

function program(folder: string, name: string): string {
  return IS_WINDOWS ? join(folder, "Scripts", `${name}.exe`) : join(folder, "bin", name);
}

function wheel(context: vscode.ExtensionContext): string {
  return context.asAbsolutePath(`dist/server/codedossier-${context.extension.packageJSON.version}-py3-none-any.whl`);
}

/** Written last, and named for the wheel's content: a .vsix built from a clone changes without a new version. */
function marker(context: vscode.ExtensionContext): string {
  const digest = createHash("sha256")
    .update(readFileSync(wheel(context)))
    .digest("hex");
  return join(environment(context), `installed-${digest}`);
}

export function installedServer(context: vscode.ExtensionContext): string | undefined {
  return existsSync(marker(context)) ? program(environment(context), "dossier") : undefined;
}

/** Resolves to false if the user cancels. Throws an error that says what to do. */
export async function installServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<boolean> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Installing Dossier", cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    const run = runner(context.asAbsolutePath("dist/server"), cancel.signal, (line) => {
      log.info(line);
      const step = line.match(/^\s*((?:Collecting|Downloading) [\w.-]+?)(?:-\d|[^\w.-]|$)|^(Installing)/);
      if (step) progress.report({ message: step[1] ?? "Unpacking" });
    });
    const folder = environment(context);
    await mkdir(context.globalStorageUri.fsPath, { recursive: true });
    const { lock } = await import("proper-lockfile");
    const unlock = await lock(folder, { realpath: false, retries: { retries: 12, maxTimeout: 1000 } }).catch(() => {
      throw new Error("Another window is installing it. When that has finished, run “Dossier: Restart Server”.");
    });
    try {
      await build(context, folder, run);
      await removeOlderReleases(context.globalStorageUri.fsPath, folder);
      return true;
    } catch (error) {
      if (token.isCancellationRequested) return false;
      throw error;
    } finally {
      await unlock();
    }
  });
}

async function build(context: vscode.ExtensionContext, folder: string, run: Run): Promise<void> {
  const pinned = ["--constraint", "constraints.txt"];
  const python = program(folder, "python");
  const advise = (advice: string) => (error: Error) => Promise.reject(new Error(`${advice} (${error.message})`));
  const pip = (...words: string[]) =>
    run(python, "-m", "pip", "install", "--no-compile", "--disable-pip-version-check", ...pinned, ...words);
  const hasUv = await succeeds(run("uv", "--version"));
  await rm(folder, { recursive: true, force: true });
  if (hasUv) {
    await run("uv", "venv", "--no-project", "--python", PYTHON_FOR_UV, folder).catch(advise("Install Python 3.13."));
    await run(python, CHECK);
  } else {
    const adviseOnVenv = advise("Python could not make an environment. On Debian and Ubuntu, install python3-venv.");
    await run(...(await findPython(run)), "-m", "venv", folder).catch(adviseOnVenv);
  }

  async function installWithUv(): Promise<void> {
    if (!hasUv) await pip("uv");
    await run(hasUv ? "uv" : program(folder, "uv"), "pip", "install", "--python", python, ...pinned, wheel(context));
  }

  // It is several times slower, but uv does not read pip's settings, which may name a company's own index.
  async function installWithPip(): Promise<void> {
    if (hasUv) await run(python, "-m", "ensurepip");
    await pip(wheel(context));
  }

  const adviseOnDownloads = advise("The packages could not be installed. Check your connection and pip's settings.");
  await installWithUv().catch(installWithPip).catch(adviseOnDownloads);
  await run(program(folder, "dossier"), "--version");
  await writeFile(marker(context), "");
}

async function findPython(run: Run): Promise<Command> {
  let refusal: string | undefined;
  for (const python of [...PYTHONS, ...LAUNCHERS]) {
    const problem = await run(...python, CHECK).catch((error: Error) => error.message);
    if (!problem) return python;
    if (problem.startsWith("Dossier")) refusal ??= problem;
  }
  throw new Error(refusal ?? "It needs Python 3.11 to 3.14, or uv, on the PATH. Install either, then restart VS Code.");
}

async function removeOlderReleases(storage: string, kept: string): Promise<void> {
  const folders = (await readdir(storage)).filter((name) => /^server-[\d.]+$/.test(name));
  const older = folders.map((name) => join(storage, name)).filter((folder) => folder !== kept);
  // Windows will not delete what another window is running. The next install tries again.
  await Promise.allSettled(older.map((folder) => rm(folder, { recursive: true })));
}

function succeeds(attempt: Promise<void>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}

/** A failed run's error is the last line that it printed. */
function runner(cwd: string, signal: AbortSignal, onLine: (line: string) => void): Run {
  return (command, ...words) =>
    new Promise((resolve, reject) => {
      const child = spawn(command, words, { cwd, signal, stdio: ["ignore", "pipe", "pipe"] });
      let lastLine = `${command} failed`;
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => {
          lastLine = line.trim() || lastLine;
          onLine(line);
        });
      }
      child.on("error", reject);
      child.on("close", (status) => (status === 0 ? resolve() : reject(new Error(lastLine))));
    });
}
