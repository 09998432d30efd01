// The dossier of the symbol around the cursor, or of the file where there is none.
import * as vscode from "vscode";
import { command } from "../commands";
import { debounced } from "../debounced";
import { locateOne, show } from "../locations";
import type { Place } from "../places";
import type { Server } from "../server/client";
import type { Answer, Commit, Subject } from "../server/protocol";
import { aroundCursor, shortName, symbolCommand } from "../subjects";
import { capitalised, commitFacts, commitIcon, dotted, percent, spelledOut, valueText } from "../wording";
import { fileNode, type Node, noteNode, RISK_LOOKS, section, symbolNode, Tree } from "./tree";

type Direction = "callers" | "callees";
type Neighbour = Answer<"callers">["callers"][number];

const CURSOR_PAUSE_MS = 150;
const LIMIT = 200;

async function neighbours(server: Server, subject: Subject, direction: Direction) {
  const found = await server.ask(direction, { ...subject, limit: LIMIT });
  const placeOf = ({ path, line, id, sites: [site] }: Neighbour): Place =>
    direction === "callers" && site ? { path: site.path, line: site.line, uses: found.symbol.id } : { path, line, id };
  const node = (neighbour: Neighbour): Node => ({
    ...symbolNode(found.root, neighbour),
    tooltip: [neighbour.path, ...neighbour.sites.map(({ line, text }) => `${line}: ${text}`)].join("\n"),
    // The view would follow the cursor away from the tree that is being explored.
    command: ["visit", found.root, placeOf(neighbour)],
    async children() {
      const further = await neighbours(server, { symbol: neighbour.id, root: found.root }, direction);
      const nodes = [...(further.certain.children as Node[]), ...further.possible];
      return nodes.length ? nodes : [noteNode(`No resolved ${direction}`, "dash")];
    },
  });
  const listed = "callers" in found ? found.callers : found.callees;
  const icon = direction === "callers" ? "call-incoming" : "call-outgoing";
  const possible = section(`Possible ${direction}`, "question", found.possible.map(node), found.possibleTotal);
  return {
    certain: {
      ...section(capitalised(direction), icon, listed.map(node), found.total),
      tooltip: found.notes.join("\n"),
    },
    possible: found.possibleTotal
      ? [{ ...possible, tooltip: "Tied to it only by calls that fit several definitions." }]
      : [],
  };
}

function commitNode(subject: Subject, commit: Commit): Node {
  return {
    label: commit.subject,
    description: commitFacts(commit),
    tooltip: [commit.subject, commitFacts(commit), dotted(commit.sha.slice(0, 10), commit.path)].join("\n"),
    icon: commitIcon(commit),
    command: ["showRevision", { ...subject, sha: commit.sha }],
  };
}

function summaryNodes(dossier: Answer<"symbol">): Node[] {
  const { root, symbol, risk, path } = dossier;
  const signals = Object.entries(symbol ? dossier.signals : dossier.fileSignals)
    .filter(([, { value }]) => value !== null)
    .map(([name, reading]) => ({
      label: capitalised(spelledOut(name)),
      description: dotted(valueText(reading), reading.label),
    }));
  const top = symbol ? symbolNode(root, symbol) : fileNode(root, path);
  const nodes: Node[] = [{ ...top, children: signals }];
  if (!risk || risk.level === "unknown") return nodes;
  const line = (icon: string) => (text: string) => ({ label: text, tooltip: text, icon });
  const children = [...risk.reasons.map(line("circle-small-filled")), ...risk.remedies.map(line("lightbulb"))];
  const looks = RISK_LOOKS[risk.level] ?? { icon: "pass" };
  return [...nodes, { label: `${capitalised(risk.level)} risk`, ...looks, children, isExpanded: risk.level !== "low" }];
}

function historyNodes(subject: Subject, history: Answer<"history">): Node[] {
  const owners = history.owners.map(({ name, share }) => ({
    label: name,
    description: percent(share),
    icon: "person",
  }));
  const commits = history.commits.map((commit) => commitNode(subject, commit));
  const companions = history.coChanges.map(({ symbol, path, commits }) => ({
    ...(symbol ? symbolNode(history.root, symbol) : fileNode(history.root, path)),
    description: `${commits} of ${history.commitCount} commits`,
  }));
  const uncounted = history.total - history.commitCount;
  const description = dotted(`${history.commitCount}`, uncounted > 0 && `${uncounted} more not counted`);
  return [
    section("Owners", "organization", owners),
    ...(companions.length ? [section("Changes with", "link", companions)] : []),
    { ...section("Commits", "history", commits, history.total), description, isExpanded: true },
  ];
}

async function graphNodes(server: Server, subject: Subject): Promise<Node[]> {
  const [callers, callees, impact] = await Promise.all([
    neighbours(server, subject, "callers"),
    neighbours(server, subject, "callees"),
    server.ask("impact", { ...subject, limit: LIMIT }),
  ]);
  const tests = impact.tests.map((test) => symbolNode(impact.root, test));
  return [
    { ...callers.certain, isExpanded: true },
    ...callers.possible,
    callees.certain,
    ...callees.possible,
    section("Tests", "beaker", tests, impact.testsTotal),
  ];
}

async function dossierNodes(server: Server, subject: Subject): Promise<Node[]> {
  const dossier = await server.ask("symbol", subject);
  const isLinked = dossier.symbol && dossier.symbol.kind !== "section";
  const [graph, history] = await Promise.all([
    isLinked ? graphNodes(server, subject) : [],
    server.ask("dated_history", { ...subject, limit: LIMIT }),
  ]);
  const pending = dossier.pending.filter((stage) => stage !== "signals");
  return [
    ...summaryNodes(dossier),
    ...graph,
    ...(history.isKnown ? historyNodes(subject, history) : []),
    ...dossier.notes.map((note) => noteNode(note)),
    ...(pending.length ? [noteNode(`Still being indexed: ${pending.join(", ")}`, "loading~spin")] : []),
  ];
}

export function registerSymbolView(server: Server): vscode.Disposable {
  let subject: Subject | "new" | undefined;
  // The definitions around the subject, by which the server knows it again under a new name.
  let neighbours: string[] = [];
  let isPinned = false;
  // Where the view itself last put the cursor.
  let visited: string | undefined;

  const tree = new Tree("symbol", server, async () => {
    const asked = subject;
    if (!asked) return [];
    if (asked === "new") return [{ label: "New code", description: "Save the file, and it is indexed.", icon: "add" }];
    const now = await server.ask("follow", { ...asked, neighbours });
    if (!now.symbol) return [{ label: shortName(asked), description: "is gone", icon: "circle-slash" }];
    const followed = { symbol: now.symbol, root: asked.root };
    if (subject === asked) [subject, neighbours] = [followed, now.neighbours];
    return dossierNodes(server, followed);
  });

  function cursor(): string {
    const editor = vscode.window.activeTextEditor;
    return `${editor?.document.uri} ${editor?.selection.active.line}`;
  }

  function present(wanted: Subject | "new"): void {
    if (JSON.stringify(wanted) === JSON.stringify(subject)) return;
    [subject, neighbours] = [wanted, []];
    if (wanted !== "new") tree.describe(wanted.root);
    void tree.refresh();
  }

  const follow = debounced(CURSOR_PAUSE_MS, async () => {
    const asked = cursor();
    if (isPinned || !tree.view.visible || server.state !== "running" || asked === visited) return;
    visited = undefined;
    const around = await aroundCursor(server).catch(() => undefined);
    if (!around?.path || isPinned || asked !== cursor()) return;
    present(around.isNew ? "new" : { symbol: around.symbol?.id ?? around.path, root: around.root });
  });

  function pin(pinned: boolean): void {
    isPinned = pinned;
    void vscode.commands.executeCommand("setContext", "dossier.isPinned", pinned);
    follow();
  }

  return vscode.Disposable.from(
    tree,
    tree.view.onDidChangeVisibility(follow),
    server.onDidChange(follow),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorSelection(follow),
    command("pinSymbol", () => pin(true)),
    command("unpinSymbol", () => pin(false)),
    command("visit", async (root: string, place: Place) => {
      const location = await locateOne(server, root, place);
      visited = `${location.uri} ${location.range.start.line}`;
      await show(location, { preserveFocus: true });
    }),
    symbolCommand(server, "showSymbol", (wanted) => {
      visited = cursor();
      present(wanted);
      return vscode.commands.executeCommand("dossier.symbol.focus");
    }),
  );
}
