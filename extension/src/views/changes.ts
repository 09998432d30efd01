// The review of what has changed since a base.
import * as vscode from "vscode";
import { command } from "../commands";
import { currentFolder, onDidChangeFolder } from "../places";
import type { Server } from "../server/client";
import type { Answer } from "../server/protocol";
import { caveats, counted, dotted, percent } from "../wording";
import { fileNode, type Node, noteNode, RISK_LOOKS, section, symbolNode, Tree } from "./tree";

type Review = Answer<"review">;

const BASE_KEY = "reviewBase";
const LIMIT = 100;
const SEVERITY_LOOKS = {
  error: { icon: "error", color: "problemsErrorIcon.foreground" },
  warning: { icon: "warning", color: "problemsWarningIcon.foreground" },
  note: { icon: "info", color: "problemsInfoIcon.foreground" },
};

function findingNode(root: string, finding: Review["findings"][number]): Node {
  return {
    label: finding.message,
    tooltip: `${finding.path}:${finding.line}\n${finding.message}`,
    ...SEVERITY_LOOKS[finding.severity],
    command: ["open", root, finding],
    children: finding.related.map((place) => ({
      label: place.text,
      description: `${place.path}:${place.line}`,
      command: ["open", root, place],
    })),
  };
}

function changeNode(root: string, changed: Review["changes"][number]): Node {
  const { change, linesAdded, linesDeleted, path, line, reasons } = changed;
  const tooltip = [`${path}:${line}`, ...reasons].join("\n");
  // Its place is in the base, so there is nothing to open.
  if (change === "removed") return { label: changed.qualifiedName, description: change, tooltip, icon: "diff-removed" };
  const description = dotted(change, `+${linesAdded} −${linesDeleted}`);
  return { ...symbolNode(root, changed), ...RISK_LOOKS[changed.level], description, tooltip };
}

function reviewNodes(review: Review): Node[] {
  if (!review.files.length) return [];
  const { root } = review;
  const findings = review.findings.map((finding) => findingNode(root, finding));
  const changes = review.changes.map((changed) => changeNode(root, changed));
  const tests = review.tests.map(({ path, tests }) => fileNode(root, path, counted(tests, "test")));
  const untested = review.untested.map((symbol) => symbolNode(root, symbol));
  const people = review.reviewers.map(({ name, share }) => ({
    label: name,
    description: percent(share),
    icon: "person",
  }));
  const sections = [
    { ...section("Findings", "checklist", findings), isExpanded: true },
    { ...section("Read first", "list-ordered", changes), isExpanded: true },
    section("Tests to run", "beaker", tests),
    section("Reached by no test", "beaker-stop", untested),
    section("Who knows this code", "organization", people),
  ].filter(({ children }) => children?.length);
  const nothing = sections.length ? [] : [noteNode("No function or class has changed.")];
  return [...sections, ...nothing, ...caveats(review).map((note) => noteNode(note))];
}

export function registerChangesView(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const base = () => context.workspaceState.get<string>(BASE_KEY);
  const tree: Tree = new Tree("changes", server, async () => {
    tree.view.description = base() ? `since ${base()}` : "uncommitted";
    return currentFolder()
      ? reviewNodes(await server.ask("review", { root: currentFolder(), base: base(), limit: LIMIT }))
      : [];
  });

  async function pickBase(): Promise<void> {
    const prompt = "A branch or commit to compare with. Leave it empty for the uncommitted changes.";
    const typed = await vscode.window.showInputBox({ prompt, placeHolder: "origin/main", value: base() });
    if (typed === undefined) return;
    await context.workspaceState.update(BASE_KEY, typed.trim() || undefined);
    tree.refresh();
    await vscode.commands.executeCommand("dossier.changes.focus");
  }

  return vscode.Disposable.from(tree, onDidChangeFolder(tree.refresh), command("reviewChanges", pickBase));
}
