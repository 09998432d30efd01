// The preset and filter pickers. A query holds its own preset and filters, so each of them just rewrites it.
import * as vscode from "vscode";
import { inert } from "../commands";
import { currentFolder } from "../places";
import type { Server } from "../server/client";

function rewritten(query: string, offered: { word: string }[], chosen: { word: string }[]): string {
  const kept = query.split(" ").filter((each) => each && !offered.some(({ word }) => word === each));
  return [...kept, ...chosen.map(({ word }) => word)].join(" ");
}

export async function withPickedPreset(server: Server, query: string): Promise<string | undefined> {
  const { presets } = await server.ask("menus", { root: currentFolder() });
  const choices = presets.map(({ word, meaning }) => ({
    label: inert(word.replace("preset:", "")),
    description: inert(meaning),
    word,
  }));
  const options = { placeHolder: "What should the ranking favour?", matchOnDescription: true };
  const picked = await vscode.window.showQuickPick(choices, options);
  return picked && rewritten(query, presets, [picked]);
}

export async function withPickedFilters(server: Server, query: string): Promise<string | undefined> {
  const { filters } = await server.ask("menus", { root: currentFolder() });
  const choices = Object.entries(filters).flatMap(([title, entries]) => [
    { label: title, kind: vscode.QuickPickItemKind.Separator, word: "" },
    ...entries.map(({ word, meaning }) => ({
      label: inert(word),
      description: inert(meaning),
      picked: query.split(" ").includes(word),
      word,
    })),
  ]);
  const placeHolder = "Pick filters. Others can be typed in the query: path:app/** -path:vendor author:ada";
  const picked = await vscode.window.showQuickPick(choices, {
    placeHolder,
    canPickMany: true,
    matchOnDescription: true,
  });
  return picked && rewritten(query, choices, picked);
}
