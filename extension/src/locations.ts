// The one way from a place in the index to a location in the editor. The server follows it through unsaved text.
import * as vscode from "vscode";
import { fileUri, type Place } from "./places";
import type { Server } from "./server/client";

type Position = { line: number; character: number };
type Located = { locations: { range: { start: Position; end: Position } }[] };

/** Each covers the name that its place means, or else the code on its line. */
export async function locate(server: Server, root: string, places: Place[]): Promise<vscode.Location[]> {
  const asked = places.map(({ path, line, id, uses }) => ({ path, line, id, uses }));
  const { locations } = await server.request<Located>("locations", { root, places: asked });
  return locations.map(({ range: { start, end } }, at) => {
    const range = new vscode.Range(start.line, start.character, end.line, end.character);
    return new vscode.Location(fileUri(root, places[at]?.path ?? ""), range);
  });
}

export async function locateOne(server: Server, root: string, place: Place): Promise<vscode.Location> {
  return (await locate(server, root, [place]))[0] as vscode.Location;
}

export function show({ uri, range: { start } }: vscode.Location, options: vscode.TextDocumentShowOptions = {}) {
  return vscode.window.showTextDocument(uri, { selection: new vscode.Range(start, start), ...options });
}

export async function openPlace(server: Server, root: string, place: Place, options?: vscode.TextDocumentShowOptions) {
  return show(await locateOne(server, root, place), options);
}

/** Lists the places under `anchor`. */
export async function peek(server: Server, root: string, anchor: Place, places: Place[]): Promise<void> {
  const [here, ...locations] = (await locate(server, root, [anchor, ...places])) as [vscode.Location];
  if (`${vscode.window.activeTextEditor?.document.uri}` !== `${here.uri}`) await show(here);
  await vscode.commands.executeCommand("editor.action.peekLocations", here.uri, here.range.start, locations, "peek");
}
