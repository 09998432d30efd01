// Search as you type.
import * as vscode from "vscode";
import { command, inert } from "../commands";
import { openPlace } from "../locations";
import { type Choice, pickLive, remark, symbolChoice } from "../picker";
import { currentFolder, rootOf } from "../places";
import type { Server } from "../server/client";
import { type Given, shortName, subjectOf } from "../subjects";
import type { SearchView } from "../views/search";
import { caveats, dotted, hitSignals } from "../wording";
import { openSearchDocument } from "./documents";
import { withPickedFilters, withPickedPreset } from "./menus";

type Rewrite = typeof withPickedPreset;

async function hitChoices(server: Server, query: string, refine: boolean, token: vscode.CancellationToken) {
  const found = await server.ask("search", { query, refine, detail: "locations", limit: 25 }, token);
  const hits = found.results.map((hit) => ({
    ...symbolChoice(rootOf(found, hit), hit),
    detail: inert(dotted(...hitSignals(hit))),
  }));
  return [
    ...(hits.length ? hits : [remark("Nothing relevant was found.")]),
    ...caveats(found).map((note) => remark(note)),
  ];
}

export function registerSearch(server: Server, view: SearchView): vscode.Disposable {
  const button = (icon: string, tooltip: string, run: (query: string) => unknown) => ({
    iconPath: new vscode.ThemeIcon(icon),
    tooltip,
    run,
  });
  const recentChoice = (query: string): Choice => ({ ...remark(query, "history"), types: query });

  async function search(value: string): Promise<void> {
    const again = (rewrite: Rewrite) => async (query: string) => search((await rewrite(server, query)) ?? query);
    const picked = await pickLive(server, {
      title: "Dossier: Search",
      placeholder: "Describe the code, or paste a ticket",
      value,
      find: async (query, token) =>
        query.trim() ? hitChoices(server, query, false, token) : view.recent.map(recentChoice),
      refine: async (query, token) => (query.trim() ? hitChoices(server, query, true, token) : undefined),
      buttons: [
        button("settings", "Preset", again(withPickedPreset)),
        button("filter", "Filters", again(withPickedFilters)),
        button("list-tree", "Show in Sidebar", (query) => view.reveal(query)),
        button("go-to-file", "Open as Document", (query) => openSearchDocument(server, query)),
      ],
    });
    if (!picked) return;
    await view.show(picked.text);
    await openPlace(server, picked.target.root, picked.target);
  }

  const refine = (rewrite: Rewrite) => async () => {
    const query = await rewrite(server, view.query);
    if (query !== undefined) await view.reveal(query);
  };

  async function findSimilar(given: Given): Promise<void> {
    const code = !given || given instanceof vscode.Uri ? selectedText() : "";
    const subject = code ? { symbol: code, root: currentFolder() ?? "" } : await subjectOf(server, given);
    if (!subject) return;
    const ask = () => server.ask("similar", { root: subject.root, examples: [subject.symbol], detail: "locations" });
    view.list({ title: `Like ${code ? "the selection" : shortName(subject)}`, ask });
    await view.focus();
  }

  return vscode.Disposable.from(
    command("findSimilar", findSimilar),
    command("search", () => search(selectedText().includes("\n") ? "" : selectedText())),
    command("editQuery", () => search(view.query)),
    command("pickPreset", refine(withPickedPreset)),
    command("pickFilters", refine(withPickedFilters)),
    command("openResults", () => openSearchDocument(server, view.query)),
  );
}

function selectedText(): string {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.getText(editor.selection).trim() ?? "";
}
