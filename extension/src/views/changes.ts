// The review of what has changed since a base.
import * as vscode from "vscode";
import { command, inert } from "../commands";
import { currentFolder, folderLabel, onDidChangeFolder } from "../places";
import type { Server } from "../server/client";
import type { Answer } from "../server/protocol";
import { caveats, counted, dotted, percent } from "../wording";
import { fileNode, type Node, noteNode, RISK_LOOKS, section, symbolNode, Tree } from "./tree";

type Review = Answer<"review">;

const BASES_KEY = "reviewBases";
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

/** What each folder's changes are compared with. Without one, it is the last commit. */
export class Bases {
  constructor(private readonly state: vscode.Memento) {}

  get current(): string | undefined {
    return this.all[currentFolder() ?? ""];
  }

  set(folder: string, base: string | undefined): Thenable<void> {
    return this.state.update(BASES_KEY, { ...this.all, [folder]: base });
  }

  private get all(): Record<string, string | undefined> {
    return this.state.get(BASES_KEY, {});
  }
}

async function pickBase(server: Server, folder: string): Promise<{ base?: string } | undefined> {
  const { root, branches } = await server.ask("branches", { root: folder });
  const choice = (icon: string, label: string, description: string, base?: string) => ({
    label: inert(label),
    description: inert(description),
    iconPath: new vscode.ThemeIcon(icon),
    base,
  });
  const listed = [
    choice("edit", "Uncommitted changes", "since the last commit"),
    ...branches
      .filter(({ isCurrent }) => !isCurrent)
      .map(({ name, kind, subject }) => choice(kind === "local" ? "git-branch" : "cloud", name, subject, name)),
  ];
  const picker = vscode.window.createQuickPick<(typeof listed)[number]>();
  const placeholder = "Pick a branch to compare with, or type a commit";
  Object.assign(picker, {
    title: inert(dotted("Review changes since", folderLabel(root))),
    placeholder,
    items: listed,
  });
  const typed = () => picker.value.trim();
  const isLikeBranch = () => listed.some(({ base }) => base?.includes(typed()));
  picker.onDidChangeValue(() => {
    picker.items = !typed() || isLikeBranch() ? listed : [choice("git-commit", typed(), "a tag or a commit", typed())];
  });
  picker.show();
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(typed() && !isLikeBranch() ? { base: typed() } : picker.activeItems[0]);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
  });
}

export function registerChangesView(server: Server, bases: Bases): vscode.Disposable {
  const tree: Tree = new Tree("changes", server, async () => {
    const [root, base] = [currentFolder(), bases.current];
    if (!root) return [];
    tree.describe(root, base ? `since ${base}` : "uncommitted");
    return reviewNodes(await server.ask("review", { root, base, limit: LIMIT }));
  });

  async function reviewChanges(): Promise<void> {
    const folder = currentFolder();
    const picked = folder && (await pickBase(server, folder));
    if (!picked) return;
    await bases.set(folder, picked.base);
    await Promise.all([tree.refresh(), vscode.commands.executeCommand("dossier.changes.focus")]);
  }

  return vscode.Disposable.from(tree, onDidChangeFolder(tree.refresh), command("reviewChanges", reviewChanges));
}
