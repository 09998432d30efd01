// The workspace's hotspots, silos, cycles and duplicates.
import * as vscode from "vscode";
import { currentFolder, onDidChangeFolder } from "../places";
import type { Server } from "../server/client";
import type { Answer } from "../server/protocol";
import { capitalised, caveats, counted, dotted, percent } from "../wording";
import { fileNode, type Node, noteNode, RISK_LOOKS, section, symbolNode, Tree } from "./tree";

const LIMIT = 15;
const PAGE = 50;

function riskNode(root: string, found: Answer<"risk_map">["hotspots"][number]): Node {
  const tooltip = [`${found.path}:${found.line}`, `Risk: ${found.level}`, ...found.reasons].join("\n");
  return { ...symbolNode(root, found), ...RISK_LOOKS[found.level], tooltip };
}

/** One page, and a node that expands to the next. */
async function riskyNodes(server: Server, root: string, level: "high" | "medium", offset = 0): Promise<Node[]> {
  const { functions, total } = await server.ask("risky_functions", { root, level, offset, limit: PAGE });
  const nodes = functions.map((found) => riskNode(root, found));
  const rest = total - offset - nodes.length;
  const children = () => riskyNodes(server, root, level, offset + PAGE);
  return rest > 0 ? [...nodes, { label: `${rest.toLocaleString("en")} more`, icon: "ellipsis", children }] : nodes;
}

function levelNode(server: Server, map: Answer<"risk_map">, level: "high" | "medium"): Node {
  const count = map.levels[level] ?? 0;
  return {
    label: `${capitalised(level)} risk`,
    description: count.toLocaleString("en"),
    ...RISK_LOOKS[level],
    children: count ? () => riskyNodes(server, map.root, level) : [],
    isExpanded: level === "high" || !map.levels.high,
  };
}

function orElse(nodes: Node[], whenEmpty: string): Node[] {
  return nodes.length ? nodes : [noteNode(whenEmpty, "check")];
}

async function cycleNodes(server: Server, root: string): Promise<Node[]> {
  const { files, functions } = await server.ask("cycles", { root });
  const cycle = (label: string, children: Node[]) => ({
    label,
    description: children.map((child) => child.label).join(" → "),
    tooltip: "A group that depends on itself, with its shortest cycle.",
    icon: "sync",
    children,
  });
  const ofFiles = files.map(({ size, shortest }) =>
    cycle(
      counted(size, "file"),
      shortest.map((path) => fileNode(root, path)),
    ),
  );
  const ofFunctions = functions.map(({ size, shortest }) =>
    cycle(
      counted(size, "function"),
      shortest.map((symbol) => symbolNode(root, symbol)),
    ),
  );
  return orElse([...ofFiles, ...ofFunctions], "No cycles");
}

async function duplicateNodes(server: Server, root: string): Promise<Node[]> {
  const { groups } = await server.ask("duplicates", { root });
  const nodes = groups.map(({ members, keep, reason, similarity }) => ({
    label: members.find(({ id }) => id === keep)?.name ?? keep,
    description: dotted(counted(members.length, "copy", "copies"), `${percent(similarity)} alike`),
    icon: "copy",
    children: members.map((member) => {
      const node = symbolNode(root, member);
      return member.id === keep ? { ...node, icon: "star-full", tooltip: `The one to keep: ${reason}` } : node;
    }),
  }));
  return orElse(nodes, "No duplicates");
}

function mapNodes(server: Server, map: Answer<"risk_map">): Node[] {
  const { root } = map;
  const functions = (found: typeof map.hotspots) => found.map((each) => riskNode(root, each));
  const silos = map.knowledgeSilos.map(({ path, owner, ownerShare }) =>
    fileNode(root, path, `${owner} ${percent(ownerShare / 100)}`),
  );
  return [
    levelNode(server, map, "high"),
    levelNode(server, map, "medium"),
    { ...section("Structural debt", "layers", functions(map.structuralDebt)), tooltip: "Far too big or tangled." },
    { ...section("Knowledge silos", "person", silos), tooltip: "Files that one person wrote nearly all of." },
    { label: "Cycles", icon: "sync", children: () => cycleNodes(server, root) },
    { label: "Duplicates", icon: "copy", children: () => duplicateNodes(server, root) },
    // The levels above list all that the map leaves out.
    ...caveats(map)
      .filter((note) => !note.startsWith("Not listed"))
      .map((note) => noteNode(note)),
  ];
}

export function registerRiskView(server: Server): vscode.Disposable {
  const tree: Tree = new Tree("risk", server, async () => {
    if (!currentFolder()) return [];
    const map = await server.ask("risk_map", { root: currentFolder(), limit: LIMIT });
    tree.describe(map.root);
    // Before the first history has landed, "nothing stands out" would be a guess.
    const isUnmeasured = map.pending.length && !map.levels.low;
    return isUnmeasured ? [noteNode("Waiting for the index…", "loading~spin")] : mapNodes(server, map);
  });
  return vscode.Disposable.from(tree, onDidChangeFolder(tree.refresh));
}
