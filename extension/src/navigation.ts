// Callers, callees and tests, in a peek view under the symbol.
import * as vscode from "vscode";
import { command, inert } from "./commands";
import { locationOf, openPlace, type Place } from "./places";
import type { Server } from "./server/client";
import type { Answer } from "./server/protocol";
import { symbolCommand } from "./subjects";
import { caveats, counted } from "./wording";

const LIMIT = 1000;

type Found = Pick<Answer<"callers">, "root" | "symbol" | "notes" | "pending">;

async function peek(found: Found, places: Place[], whenEmpty: string): Promise<void> {
  const { root, symbol } = found;
  if (!places.length) return void vscode.window.showInformationMessage(inert([whenEmpty, ...caveats(found)].join(" ")));
  const { uri, range } = locationOf(root, symbol);
  if (`${vscode.window.activeTextEditor?.document.uri}` !== `${uri}`) await openPlace(root, symbol);
  const locations = places.map((place) => locationOf(root, place));
  await vscode.commands.executeCommand("editor.action.peekLocations", uri, range.start, locations, "peek");
}

export function registerNavigation(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    command("open", openPlace),
    symbolCommand(server, "showCallers", async (subject) => {
      const found = await server.ask("callers", { ...subject, limit: LIMIT });
      const places = found.callers.flatMap((caller): Place[] => (caller.sites.length ? caller.sites : [caller]));
      const doubt = found.possibleTotal
        ? ` The Symbol view has ${counted(found.possibleTotal, "possible caller")}.`
        : "";
      await peek(found, places, `No resolved call reaches ${found.symbol.qualifiedName}.${doubt}`);
    }),
    symbolCommand(server, "showCallees", async (subject) => {
      const found = await server.ask("callees", { ...subject, limit: LIMIT });
      await peek(found, found.callees, `${found.symbol.qualifiedName} makes no resolved call into the workspace.`);
    }),
    symbolCommand(server, "showTests", async (subject) => {
      const found = await server.ask("impact", { ...subject, limit: LIMIT });
      await peek(found, found.tests, `No test reaches ${found.symbol.qualifiedName} through resolved calls.`);
    }),
  );
}
