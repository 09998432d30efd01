// A web application's URLs, as a tree and in a picker.
import * as vscode from "vscode";
import { command, inert } from "../commands";
import { openPlace } from "../locations";
import { type Choice, pickLive, remark, symbolChoice } from "../picker";
import { currentFolder, folderLabel, onDidChangeFolder, rootOf } from "../places";
import type { Server } from "../server/client";
import type { Answer } from "../server/protocol";
import { caveats, counted, dotted } from "../wording";
import { type Node, noteNode, section, symbolNode, Tree } from "./tree";

type Route = Answer<"routes">["routes"][number];

const LIMIT = 10_000;
const PICKER_LIMIT = 100;
// Fewer read better as a list than behind a twisty.
const LEAST_IN_FOLDER = 3;

function routeNode(root: string, route: Route, prefix: string): Node {
  const { verb, url, handler } = route;
  const nodes = (symbols: Route["hooks"]) => symbols.map((symbol) => symbolNode(root, symbol));
  // A class stands for its methods.
  const hooks = route.hooks.filter(({ id }) => !route.hooks.some((other) => id.startsWith(`${other.id}.`)));
  const sections = [
    section("Hooks", "shield", nodes(hooks)),
    section("Clients", "call-incoming", nodes(route.clients), route.clientsTotal),
    section("Tests", "beaker", nodes(route.tests), route.testsTotal),
  ];
  return {
    label: `${verb} ${url.slice(prefix.length) || "/"}`,
    description: dotted(handler.qualifiedName, route.clientsTotal > 0 && counted(route.clientsTotal, "client")),
    tooltip: [dotted(`${verb} ${url}`, route.name), `${handler.path}:${handler.line}`].join("\n"),
    icon: "globe",
    command: ["open", root, handler],
    subject: { symbol: handler.id, root, route: `${verb} ${url}` },
    menu: "route",
    children: sections.filter(({ children }) => children?.length),
  };
}

/** The routes below a prefix, with a folder for each next part that several of them share. */
function routeNodes(root: string, routes: Route[], prefix: string): Node[] {
  const groups = new Map<string, Route[]>();
  for (const route of routes) {
    const part = /^\/?[^/]+/.exec(route.url.slice(prefix.length))?.[0] ?? "";
    groups.set(part, [...(groups.get(part) ?? []), route]);
  }
  const folders: Node[] = [];
  const leaves: Node[] = [];
  for (const [part, own] of groups) {
    if (!part || own.length < LEAST_IN_FOLDER) leaves.push(...own.map((route) => routeNode(root, route, prefix)));
    else folders.push(folderNode(root, own, prefix, part));
  }
  return prefix ? [...leaves, ...folders] : [...folders, ...leaves];
}

function folderNode(root: string, routes: Route[], prefix: string, part: string): Node {
  const children = routeNodes(root, routes, prefix + part);
  const [only] = children;
  if (only && !only.command && children.length === 1) return { ...only, label: part + only.label };
  return { ...section(part, "folder", children), description: `${routes.length}`, tooltip: prefix + part };
}

async function routeChoices(server: Server, query: string, token: vscode.CancellationToken): Promise<Choice[]> {
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const asking = folders.map((root) => server.ask("routes", { root, query, limit: PICKER_LIMIT }, token));
  const settled = await Promise.allSettled(asking);
  const answered = settled.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  // Two folders may lie in one index.
  const answers = new Map((answered.length ? answered : await Promise.all(asking)).map((each) => [each.root, each]));
  const choices = [...answers.values()].flatMap((found) =>
    found.routes.map(({ verb, url, handler }) => ({
      ...symbolChoice(rootOf(found, handler), handler),
      label: inert(`${verb} ${url}`),
      description: inert(dotted(folderLabel(found.root), handler.qualifiedName, `${handler.path}:${handler.line}`)),
      iconPath: new vscode.ThemeIcon("globe"),
    })),
  );
  return choices.length ? choices : [remark("No route fits.")];
}

export function registerRoutesView(server: Server): vscode.Disposable {
  const tree: Tree = new Tree("routes", server, async () => {
    if (!currentFolder()) return [];
    const found = await server.ask("routes", { root: currentFolder(), limit: LIMIT });
    tree.describe(found.root, found.total > 0 && `${found.total}`);
    const nothing = found.total || found.pending.length ? [] : [noteNode("No routes were found.")];
    const nodes = routeNodes(found.root, found.routes, "").map((node, _, all) => ({ ...node, isExpanded: !all[1] }));
    return [...nodes, ...nothing, ...caveats(found).map((note) => noteNode(note))];
  });

  async function goToRoute(): Promise<void> {
    const picked = await pickLive(server, {
      title: "Dossier: Go to Route",
      placeholder: "Paste a URL or a line of a log, or type a part of a route",
      find: (query, token) => routeChoices(server, query, token),
    });
    if (picked) await openPlace(server, picked.target.root, picked.target);
  }

  return vscode.Disposable.from(tree, onDidChangeFolder(tree.refresh), command("goToRoute", goToRoute));
}
