// Any operation's answer as a read-only document, coloured and linked as a search document is.
import * as vscode from "vscode";
import { command, inert } from "./commands";
import { currentFolder } from "./places";
import type { Server } from "./server/client";
import type { OperationEntry } from "./server/protocol";
import { aroundCursor, pickSymbol, selectedPlace, shortName, subjectOf, symbolCommand } from "./subjects";
import { capitalised } from "./wording";

export const REPORT_SCHEME = "dossier-report";
/** In tokens. A person scrolls, so this only stops a runaway. */
export const DOCUMENT_BUDGET = 200_000;

export interface Question {
  operation: string;
  parameters: { root?: string | undefined; [name: string]: unknown };
}

/** The explorer's menu passes a folder or a file. */
export function scopeOf(given: unknown): { root?: string; scope?: string } {
  return given instanceof vscode.Uri ? { root: given.fsPath, scope: given.fsPath } : { root: currentFolder() };
}

/** Asks for what an operation requires, where the cursor does not say. */
async function fillIn(server: Server, entry: OperationEntry): Promise<Question["parameters"] | undefined> {
  const parameters: Question["parameters"] = { root: currentFolder() };
  for (const { name, description = name } of entry.parameters.filter((each) => each.required)) {
    if (["symbol", "source", "examples"].includes(name)) {
      const subject = await subjectOf(server);
      Object.assign(parameters, { [name]: subject?.symbol, root: subject?.root });
    } else if (name === "place") Object.assign(parameters, await selectedPlace(server));
    else if (name === "target") parameters[name] = (await pickSymbol(server, description, parameters.root))?.symbol;
    else if (name === "path") parameters[name] = (await aroundCursor(server))?.path ?? (await ask(description));
    else parameters[name] = await ask(description);
    if (!parameters[name]) return undefined;
  }
  return parameters;
}

function ask(prompt: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({ prompt });
}

export function registerReports(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const answered = new Map<string, string>();
  const answer = ({ operation, parameters }: Question, token: vscode.CancellationToken) =>
    server.text(operation, parameters, { budget: DOCUMENT_BUDGET, wholePaths: true }, token);

  async function report(title: string, operation: string, parameters: Question["parameters"]): Promise<void> {
    const query = JSON.stringify({ operation, parameters } satisfies Question);
    const uri = vscode.Uri.from({ scheme: REPORT_SCHEME, path: `/${title.replaceAll("/", " ")}`, query });
    const progress = { location: vscode.ProgressLocation.Window, title: inert(title) };
    // Asked here, so that a failure is a message and not an editor that cannot open.
    answered.set(
      query,
      await vscode.window.withProgress(progress, (_, token) => answer({ operation, parameters }, token)),
    );
    changed.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, "dossier-search"));
  }

  async function pickOperation(): Promise<void> {
    const { operations } = await server.request<{ operations: OperationEntry[] }>("operations", {});
    const title = (entry: OperationEntry) => capitalised(entry.command.replaceAll("-", " "));
    const choices = operations.map((entry) => ({ label: title(entry), detail: entry.summary, entry }));
    const picked = await vscode.window.showQuickPick(choices, {
      placeHolder: "Pick an operation",
      matchOnDetail: true,
    });
    const parameters = picked && (await fillIn(server, picked.entry));
    if (picked && parameters) await report(picked.label, picked.entry.name, parameters);
  }

  const overScope = (name: string, title: string, operation: string) =>
    command(name, (given: unknown) => report(title, operation, scopeOf(given)));

  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(REPORT_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: ({ query }, token) => answered.get(query) ?? answer(JSON.parse(query), token),
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const { input } of closed) if (input instanceof vscode.TabInputText) answered.delete(input.uri.query);
    }),
    command("runOperation", pickOperation),
    symbolCommand(server, "showImpact", (subject) =>
      report(`Impact of ${shortName(subject)}`, "impact", { ...subject }),
    ),
    symbolCommand(server, "showRelations", (subject) =>
      report(`Relations of ${shortName(subject)}`, "graph", { ...subject }),
    ),
    overScope("showRiskMap", "Risk map", "risk_map"),
    overScope("findCycles", "Cycles", "cycles"),
    overScope("findDuplicates", "Duplicates", "duplicates"),
  );
}
