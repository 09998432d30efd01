// What lenses and hovers open.
import * as vscode from "vscode";
import { command, inert } from "./commands";
import { locationOf, openPlace, type Place } from "./places";
import type { Server } from "./server/client";
import type { CodeSymbol, Subject } from "./server/protocol";

async function peek(root: string, symbol: CodeSymbol, places: Place[]): Promise<void> {
  const { uri, range } = locationOf(root, symbol);
  if (`${vscode.window.activeTextEditor?.document.uri}` !== `${uri}`) await openPlace(root, symbol);
  const locations = places.map((place) => locationOf(root, place));
  await vscode.commands.executeCommand("editor.action.peekLocations", uri, range.start, locations, "peek");
}

export function registerNavigation(server: Server): vscode.Disposable {
  return command("showCallers", async (subject: Subject) => {
    const found = await server.ask("callers", { ...subject, limit: 1000 });
    const places = found.callers.flatMap((caller): Place[] => (caller.sites.length ? caller.sites : [caller]));
    if (places.length) return peek(found.root, found.symbol, places);
    const nothing = [`No resolved call reaches ${found.symbol.qualifiedName}.`, ...found.notes];
    void vscode.window.showInformationMessage(inert(nothing.join(" ")));
  });
}
