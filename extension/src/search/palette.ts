import type * as vscode from "vscode";
import { command, inert } from "../commands";
import { pickLive, remark, symbolChoice } from "../picker";
import { currentFolder, openPlace } from "../places";
import type { Server } from "../server/client";
import { dotted, signalTexts } from "../wording";

export function registerSearch(server: Server): vscode.Disposable {
  return command("search", async () => {
    const root = currentFolder();
    const picked = await pickLive({
      placeholder: "Describe the code, or paste a ticket",
      async find(query, token) {
        if (!query.trim()) return [];
        const found = await server.ask("search", { root, query, detail: "locations", limit: 25 }, token);
        const hits = found.results.map((hit) => ({
          ...symbolChoice(found.root, hit),
          detail: inert(dotted(...signalTexts(hit.signals))),
        }));
        return hits.length ? hits : [remark("Nothing relevant was found.")];
      },
    });
    if (picked) await openPlace(picked.target.root, picked.target);
  });
}
