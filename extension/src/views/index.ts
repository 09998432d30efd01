// What the index holds, and how far it has come.
import * as vscode from "vscode";
import { command } from "../commands";
import { currentFolder, onDidChangeFolder } from "../places";
import type { Server } from "../server/client";
import type { Answer } from "../server/protocol";
import { capitalised, counted, dotted, percent } from "../wording";
import { fileNode, type Node, noteNode, section, Tree } from "./tree";

type Status = Answer<"status">;

const SKIPPED_SHOWN = 200;
const STATE_LOOKS = {
  done: { icon: "pass", color: "testing.iconPassed" },
  running: { icon: "loading~spin" },
  pending: { icon: "circle-large-outline" },
  failed: { icon: "error", color: "testing.iconFailed" },
};

function stageNodes(status: Status): Node[] {
  return Object.entries(status.stages).map(([name, { state, done, total, note }]) => {
    const progress =
      state === "running" && total ? `${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : state;
    const estimates = status.pendingVectors > 0 && `${counted(status.pendingVectors, "estimate")} until idle`;
    const description = dotted(progress, note ?? (name === "vectors" && dotted(status.embedder, estimates)));
    return { label: capitalised(name), description, tooltip: description, ...STATE_LOOKS[state] };
  });
}

function resolutionNodes(status: Status): Node[] {
  return Object.entries(status.calls).map(([language, counts]) => {
    const total = Object.values(counts).reduce((sum, count) => sum + count);
    const shares = Object.entries(counts).map(([outcome, count]) => `${percent(count / total)} ${outcome}`);
    return { label: language, description: dotted(...shares), tooltip: [counted(total, "call"), ...shares].join("\n") };
  });
}

function skippedNodes({ root, skipped }: Status): Node[] {
  const causeOf = (reason: string) => reason.split(":")[0] ?? reason;
  return [...new Set(skipped.map(({ reason }) => causeOf(reason)))].map((cause) => {
    const files = skipped.filter(({ reason }) => causeOf(reason) === cause);
    const nodes = files.slice(0, SKIPPED_SHOWN).map(({ path, reason }) => fileNode(root, path, reason));
    return section(capitalised(cause), "circle-slash", nodes, files.length);
  });
}

function statusNodes(status: Status): Node[] {
  const languages = Object.entries(status.languages).map(([label, files]) => ({
    label,
    description: counted(files, "file"),
  }));
  const contents = dotted(
    counted(status.files, "file"),
    counted(status.symbols, "symbol"),
    counted(status.lines, "line"),
  );
  return [
    ...stageNodes(status),
    { label: "Contents", icon: "files", description: contents, tooltip: contents, children: languages },
    { label: "Call resolution", icon: "type-hierarchy", children: resolutionNodes(status) },
    {
      label: "Skipped files",
      icon: "circle-slash",
      description: `${status.skipped.length}`,
      children: skippedNodes(status),
    },
    ...status.notes.map((note) => noteNode(note, "warning")),
  ];
}

export function registerIndexView(server: Server): vscode.Disposable {
  const tree: Tree = new Tree("index", server, async () => {
    if (!currentFolder()) return [];
    const status = await server.ask("status", { root: currentFolder() });
    tree.describe(status.root);
    return statusNodes(status);
  });

  let refreshedAt = 0;
  function showProgress(): void {
    if (Date.now() - refreshedAt < 1000) return;
    refreshedAt = Date.now();
    tree.refresh();
  }

  const reindex = (force: boolean) => async () => {
    const progress = { location: { viewId: "dossier.index" } };
    const status = await vscode.window.withProgress(progress, () =>
      server.ask("index", { root: currentFolder(), force }),
    );
    vscode.window.setStatusBarMessage(`Indexed ${counted(status.files, "file")}`, 5000);
  };

  return vscode.Disposable.from(
    tree,
    server.onDidProgress(showProgress),
    onDidChangeFolder(tree.refresh),
    command("reindex", reindex(false)),
    command("rebuildIndex", reindex(true)),
  );
}
