// Starts the commands that run the tests of a function or of a change, as tasks.
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { command, inert } from "./commands";
import { currentFolder, fileUri } from "./places";
import type { Server } from "./server/client";
import type { Answer, Asked } from "./server/protocol";
import { shortName, symbolCommand } from "./subjects";
import type { Bases } from "./views/changes";
import { caveats } from "./wording";

type Command = Answer<"tests">["commands"][number];

function task(title: string, root: string, { arguments: [program = "", ...words], folder, runner }: Command) {
  const cwd = fileUri(root, folder);
  // No shell reads these words, but VS Code would put a variable's value, or a command's result, in their place.
  const variable = [cwd.fsPath, program, ...words].find((word) => /\$\{/.test(word));
  if (variable)
    throw new Error(`VS Code would take a part of “${variable}” for a variable, so the tests were not run.`);
  const scope = vscode.workspace.getWorkspaceFolder(cwd) ?? vscode.TaskScope.Workspace;
  const name = inert(`${title} (${runner} in ${basename(join(root, folder))})`);
  const execution = new vscode.ProcessExecution(program, words, { cwd: cwd.fsPath });
  const made = new vscode.Task(
    { type: "dossier", command: [folder, program, ...words] },
    scope,
    name,
    "Dossier",
    execution,
    [],
  );
  return Object.assign(made, { group: vscode.TaskGroup.Test, presentationOptions: { clear: true } });
}

export function registerTesting(server: Server, bases: Bases): vscode.Disposable {
  async function run(title: string, asked: Asked<"tests">): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error("Tests run only in a trusted workspace.");
    // A task would save them anyway, but after the tests have been chosen.
    if (vscode.workspace.getConfiguration("task").get("saveBeforeRun") === "always") await vscode.workspace.saveAll();
    const choosing = { location: vscode.ProgressLocation.Window, title: "Choosing tests" };
    const found = await vscode.window.withProgress(choosing, () => server.ask("tests", asked));
    if (!found.commands.length) {
      return void vscode.window.showInformationMessage(inert(["No tests to run.", ...caveats(found)].join(" ")));
    }
    for (const remark of [...found.runAll, ...caveats(found)]) server.log.info(remark);
    for (const each of found.commands.map((each) => task(title, found.root, each)))
      await vscode.tasks.executeTask(each);
  }

  return vscode.Disposable.from(
    symbolCommand(server, "runTests", (subject) =>
      run(`Tests of ${shortName(subject)}`, { root: subject.root, symbols: [subject.symbol] }),
    ),
    command("runTestsForChange", () => run("Tests of the change", { root: currentFolder(), base: bases.current })),
  );
}
