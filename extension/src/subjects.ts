// Which symbol a command is about.
import * as vscode from "vscode";
import { command } from "./commands";
import { pickLive, remark, symbolChoice } from "./picker";
import { rootOf } from "./places";
import type { Server } from "./server/client";
import type { Around, Subject } from "./server/protocol";

/** A handler may have several routes. */
export type OnRoute = Subject & { route?: string };

/** A lens or a hover passes a subject, a tree's menu its node, the editor's menu a URI, and the palette nothing. */
export type Given = OnRoute | { subject: OnRoute } | vscode.Uri | undefined;

export async function aroundCursor(server: Server): Promise<Around | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return undefined;
  return server.request("symbolAround", { uri: `${editor.document.uri}`, line: editor.selection.active.line + 1 });
}

/** The selected lines as the index has them. */
export async function selectedPlace(server: Server): Promise<{ root: string; place: string }> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Put the cursor on a line of code first.");
  const { start, end } = editor.selection;
  // A selection of whole lines ends at the start of the next.
  const endLine = end.character || end.line === start.line ? end.line + 1 : end.line;
  return server.request("savedPlace", { uri: `${editor.document.uri}`, line: start.line + 1, endLine });
}

export async function pickSymbol(server: Server, placeholder: string, root?: string) {
  const picked = await pickLive(server, {
    placeholder,
    async find(name, token) {
      if (!name.trim()) return [];
      const found = await server.ask("symbols_like", { root, name }, token);
      const choices = found.symbols.map((symbol) => symbolChoice(rootOf(found, symbol), symbol));
      return choices.length ? choices : [remark("No symbol has such a name.")];
    },
  });
  return picked && { symbol: picked.target.id, root: picked.target.root };
}

/** The one given, else the one around the cursor, else one that the user picks. */
export async function subjectOf(server: Server, given?: Given): Promise<Subject | undefined> {
  if (given && "subject" in given) return subjectOf(server, given.subject);
  if (given && "symbol" in given) return { symbol: given.symbol, root: given.root };
  const around = await aroundCursor(server);
  if (around?.isNew) throw new Error("This code is new. Save the file, and it is indexed.");
  return around?.symbol ? { symbol: around.symbol.id, root: around.root } : pickSymbol(server, "Type a symbol's name");
}

export function routeOf(given: Given): string | undefined {
  if (given && "subject" in given) return given.subject.route;
  return given && "symbol" in given ? given.route : undefined;
}

export function symbolCommand(server: Server, name: string, run: (subject: Subject) => unknown): vscode.Disposable {
  return command(name, async (given: Given) => {
    const subject = await subjectOf(server, given);
    if (subject) await run(subject);
  });
}

/** The part of a symbol's id that fits on a tab. */
export function shortName({ symbol }: Subject): string {
  return symbol.replace(/^.*?::|^.*\//, "");
}
