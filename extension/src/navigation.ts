// Callers, clients, callees and tests, in a peek view under the symbol.
import * as vscode from "vscode";
import { command, inert } from "./commands";
import { openPlace, peek } from "./locations";
import type { Place } from "./places";
import type { Server } from "./server/client";
import type { Answer } from "./server/protocol";
import { symbolCommand } from "./subjects";
import { caveats, counted } from "./wording";

const LIMIT = 1000;

type Found = Pick<Answer<"callers">, "root" | "symbol" | "notes" | "pending">;

export function registerNavigation(server: Server): vscode.Disposable {
  async function list(found: Found, places: Place[], whenEmpty: string): Promise<void> {
    if (places.length) return peek(server, found.root, found.symbol, places);
    void vscode.window.showInformationMessage(inert([whenEmpty, ...caveats(found)].join(" ")));
  }

  return vscode.Disposable.from(
    command("open", (root: string, place: Place, options?: vscode.TextDocumentShowOptions) =>
      openPlace(server, root, place, options),
    ),
    symbolCommand(server, "showCallers", async (subject) => {
      const found = await server.ask("callers", { ...subject, limit: LIMIT });
      const places = found.callers.flatMap((caller): Place[] =>
        caller.sites.length ? caller.sites.map((site) => ({ ...site, uses: found.symbol.id })) : [caller],
      );
      const doubt = found.possibleTotal
        ? ` The Symbol view has ${counted(found.possibleTotal, "possible caller")}.`
        : "";
      await list(found, places, `No resolved call reaches ${found.symbol.qualifiedName}.${doubt}`);
    }),
    symbolCommand(server, "showClients", async (subject) => {
      const found = await server.ask("clients", subject);
      const places = found.clients.flatMap((client) => client.requests);
      await list(found, places, `Nothing outside the tests is known to request ${found.symbol.qualifiedName}.`);
    }),
    symbolCommand(server, "showCallees", async (subject) => {
      const found = await server.ask("callees", { ...subject, limit: LIMIT });
      await list(found, found.callees, `${found.symbol.qualifiedName} makes no resolved call into the workspace.`);
    }),
    symbolCommand(server, "showTests", async (subject) => {
      const found = await server.ask("impact", { ...subject, limit: LIMIT });
      await list(found, found.tests, `No test reaches ${found.symbol.qualifiedName} through resolved calls.`);
    }),
  );
}
