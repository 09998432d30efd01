// `.dossier-search` documents: a query in the header, and under it the answer, which can be asked again.
import * as vscode from "vscode";
import { command } from "../commands";
import { locateOne } from "../locations";
import type { Place } from "../places";
import { DOCUMENT_BUDGET, type Question, REPORT_SCHEME } from "../reports";
import type { Server } from "../server/client";

const LANGUAGE = "dossier-search";
// What stands between these two lines is the last answer. All else is the user's.
const [BEGINNING, END] = ["--- Results, which each run replaces ---", "--- End of results ---"];
const HEADER = /^(?:# .*(?:\r?\n|$))*/;
// A place stands between gaps of two spaces, or after a rank or an arrow. Its path may hold single spaces.
const PLACE = /(?<=^|^\d+\. |^\w+ {2,}|^ +|→ |may run )(?!\d+\. |→ |may run )(\S+(?: \S+)*?):(\d+)(?= {2}|$)/;
const FILE = /(?<=^|^\d+\. |^ +|→ )(?!\d+\. |→ )([^\s:]+\.\w+)(?= {2}|$)/;
const CODE = /^ +(\d+) [│┆]/;

function field(document: vscode.TextDocument, name: string): string | undefined {
  const header = HEADER.exec(document.getText())?.[0] ?? "";
  return new RegExp(`^# +${name}:(.*)$`, "mi").exec(header)?.[1]?.trim();
}

/** A document names its folder, never its path, so that it can be committed. An unsaved one searches them all. */
function folderOf(document: vscode.TextDocument): string | undefined {
  if (document.uri.scheme === REPORT_SCHEME) return (JSON.parse(document.uri.query) as Question).parameters.root;
  const named = vscode.workspace.workspaceFolders?.find(({ name }) => name === field(document, "Folder"));
  return (named ?? vscode.workspace.getWorkspaceFolder(document.uri))?.uri.fsPath;
}

/** Where the answer goes: in the place of the last one, else above one that has no marks, else at the end. */
function answerRange(document: vscode.TextDocument): vscode.Range {
  const lines = document.getText().split(/\r?\n/);
  const end = lines.indexOf(END);
  const start = lines.slice(0, Math.max(end, 0)).lastIndexOf(BEGINNING);
  if (start >= 0) return new vscode.Range(start, 0, end + 1, 0);
  const unmarked = lines.findIndex((text) => text === BEGINNING || (text.startsWith("1. ") && PLACE.test(text)));
  const place = document.validatePosition(new vscode.Position(unmarked < 0 ? lines.length : unmarked, 0));
  return new vscode.Range(place, place);
}

async function run(server: Server, document: vscode.TextDocument): Promise<void> {
  const header = HEADER.exec(document.getText())?.[0].split(/\r?\n/) ?? [];
  const asked = {
    header,
    root: vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath,
    budget: DOCUMENT_BUDGET,
  };
  const { text } = await server.request<{ text: string }>("searchDocument", asked);
  const range = answerRange(document);
  const above = document.getText().slice(0, document.offsetAt(range.start)).replaceAll("\r", "");
  const gap = !range.isEmpty || above.endsWith("\n\n") ? "" : above.endsWith("\n") ? "\n" : "\n\n";
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, range, `${gap}${BEGINNING}\n${text}\n${END}\n`);
  await vscode.workspace.applyEdit(edit);
}

export async function openSearchDocument(server: Server, query: string): Promise<void> {
  const first = `# Query: ${query}`;
  const document = await vscode.workspace.openTextDocument({ language: LANGUAGE, content: `${first}\n` });
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(0, first.length, 0, first.length) });
  if (query) await run(server, document);
}

function placeOn(text: string): RegExpExecArray | null {
  return CODE.test(text) || /^# |^ +│/.test(text) ? null : (PLACE.exec(text) ?? FILE.exec(text));
}

function links(document: vscode.TextDocument, root: string): vscode.DocumentLink[] {
  return document
    .getText()
    .split(/\r?\n/)
    .flatMap((text, row) => {
      const place = placeOn(text);
      if (!place?.[1]) return [];
      const range = new vscode.Range(row, place.index, row, place.index + place[0].length);
      // A link to a line of the file would miss it once there is unsaved text. VS Code decodes the link twice.
      const query = JSON.stringify([root, { path: place[1], line: Number(place[2] ?? 1) }]).replaceAll("%", "\\u0025");
      const target = vscode.Uri.from({ scheme: "command", path: "dossier.open", query });
      return Object.assign(new vscode.DocumentLink(range, target), { tooltip: "Open" });
    });
}

/** A line of code belongs to the place above it. */
function origin(document: vscode.TextDocument, row: number): Place | undefined {
  const line = CODE.exec(document.lineAt(row).text)?.[1];
  for (let above = row; above >= 0; above--) {
    const place = placeOn(document.lineAt(above).text);
    if (place?.[1]) return { path: place[1], line: Number(line ?? place[2] ?? 1) };
  }
  return undefined;
}

export function registerSearchDocuments(server: Server): vscode.Disposable {
  const menusOf = (document: vscode.TextDocument) => server.ask("menus", { root: folderOf(document) });
  // The status bar already tells of a server that is missing.
  const quietly = () => undefined;
  return vscode.Disposable.from(
    command("newSearchDocument", () => openSearchDocument(server, "")),
    command("runSearchDocument", async () => {
      const document = vscode.window.activeTextEditor?.document;
      if (document?.languageId === LANGUAGE) await run(server, document);
    }),
    vscode.languages.registerDocumentLinkProvider(LANGUAGE, {
      provideDocumentLinks: (document) => menusOf(document).then(({ root }) => links(document, root), quietly),
    }),
    vscode.languages.registerDefinitionProvider(LANGUAGE, {
      provideDefinition(document, { line }) {
        const place = origin(document, line);
        return place && menusOf(document).then(({ root }) => locateOne(server, root, place), quietly);
      },
    }),
    vscode.languages.registerCodeLensProvider(LANGUAGE, {
      provideCodeLenses(document) {
        const lens = { title: "$(play) Run search", command: "dossier.runSearchDocument" };
        return field(document, "Query") === undefined ? [] : [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), lens)];
      },
    }),
    vscode.languages.registerCompletionItemProvider(
      LANGUAGE,
      {
        async provideCompletionItems(document, position) {
          const range = document.getWordRangeAtPosition(position, /\S+/);
          if (!document.lineAt(position).text.startsWith("# Query: ") || (range && range.start.character < 9))
            return [];
          const menus = await menusOf(document).catch(quietly);
          const entries = menus ? [...menus.presets, ...Object.values(menus.filters).flat()] : [];
          const kind = vscode.CompletionItemKind.Keyword;
          return entries.map(({ word, meaning }) => ({ label: { label: word, description: meaning }, kind, range }));
        },
      },
      ":",
    ),
  );
}
