import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { firstLine } from "../commands";
import { folderLabel, type Place } from "../places";
import type { Server } from "../server/client";
import type { OnRoute } from "../subjects";
import { dotted, kindIcon } from "../wording";
import { rowCommand } from "./row-commands";

/** Labels, descriptions and tooltips are plain strings, in which VS Code looks for no markup. */
export interface Node {
  /** By it, the node stays selected when the view is filled again. */
  id?: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: string;
  color?: string | undefined;
  command?: [name: string, ...given: unknown[]];
  /** Gives the node the menu of a symbol. */
  subject?: OnRoute;
  /** Gives it the buttons of a route too. */
  menu?: "route";
  children?: Node[] | (() => Promise<Node[]>);
  isExpanded?: boolean;
}

export const RISK_LOOKS: Record<string, Pick<Node, "icon" | "color">> = {
  high: { icon: "flame", color: "dossier.highRisk" },
  medium: { icon: "warning", color: "dossier.mediumRisk" },
};

export function symbolNode(root: string, symbol: Place & { id: string; qualifiedName: string; kind: string }): Node {
  return {
    label: symbol.qualifiedName,
    description: `${basename(symbol.path)}:${symbol.line}`,
    tooltip: `${symbol.path}:${symbol.line}`,
    icon: kindIcon(symbol.kind),
    command: ["open", root, { path: symbol.path, line: symbol.line, id: symbol.id }],
    subject: { symbol: symbol.id, root },
  };
}

export function fileNode(root: string, path: string, remark?: string): Node {
  const description = dotted(remark, path.includes("/") && dirname(path));
  return {
    label: basename(path),
    description,
    tooltip: dotted(path, remark),
    icon: "file",
    command: ["open", root, { path, line: 1 }],
  };
}

export function noteNode(text: string, icon = "info"): Node {
  return { label: "", description: text, tooltip: text, icon };
}

export function section(label: string, icon: string, children: Node[], total = children.length): Node {
  const rest =
    total > children.length ? [noteNode(`and ${(total - children.length).toLocaleString("en")} more`, "ellipsis")] : [];
  return { label, icon, description: total.toLocaleString("en"), children: [...children, ...rest] };
}

type Load = () => Promise<Node[]>;

/** A view whose nodes are asked for only while it is visible. With none, it shows the manifest's welcome. */
export class Tree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Node>;
  private readonly following: vscode.Disposable;
  /** What is shown at the top, and under each node that has been asked for its children. */
  private shown = new Map<Node | undefined, Node[]>();
  private root = "";
  private about = "";
  private latest = 0;
  private isStale = false;
  private isUpdating = false;

  constructor(
    name: string,
    private readonly server: Server,
    private readonly load: Load,
  ) {
    this.view = vscode.window.createTreeView(`dossier.${name}`, { treeDataProvider: this });
    this.following = vscode.Disposable.from(
      server.onDidChange(this.refresh),
      server.onDidChangeActivity(() => server.isUpdating && this.showUpdating(true)),
      this.view.onDidChangeVisibility(() => this.isStale && this.refresh()),
      // What is out of sight is not asked for again until it is wanted.
      this.view.onDidCollapseElement(({ element }) => this.shown.delete(element) && this.changed.fire(element)),
    );
  }

  /** Asks again, and has VS Code draw only what differs: a click on a row that is being replaced may be lost. */
  readonly refresh = async (): Promise<void> => {
    this.isStale = !this.view.visible;
    if (this.isStale) return;
    const [turn, wasUpdating] = [++this.latest, this.server.isUpdating];
    for (const parent of new Set([undefined, ...this.shown.keys()])) {
      const nodes = await this.ask(parent);
      if (turn !== this.latest) return;
      if (JSON.stringify(nodes) === JSON.stringify(this.shown.get(parent))) continue;
      if (!parent) this.shown.clear();
      this.shown.set(parent, nodes);
      this.changed.fire(parent);
      if (!parent) break;
    }
    this.showUpdating(wasUpdating || this.server.isUpdating);
  };

  /** Says beside the title which folder this is, where there are several, and whatever else is given. */
  describe(root: string, remark?: string | false): void {
    // Two folders' nodes may look alike, yet each asks its own folder for its children.
    if (root !== this.root) this.shown.clear();
    this.root = root;
    this.about = dotted(folderLabel(root), remark);
    this.showUpdating(this.isUpdating);
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    if (parent && typeof parent.children !== "function") return parent.children ?? [];
    const nodes = this.shown.get(parent) ?? (await this.ask(parent));
    // A refresh that has ended meanwhile knows better.
    if (!this.shown.has(parent)) this.shown.set(parent, nodes);
    return this.shown.get(parent) ?? nodes;
  }

  private async ask(parent?: Node): Promise<Node[]> {
    if (this.server.state !== "running") return [];
    const load = parent ? (parent.children as Load) : this.load;
    return load().catch((error) => [noteNode(firstLine(error), "warning")]);
  }

  private showUpdating(isUpdating: boolean): void {
    this.isUpdating = isUpdating;
    this.view.description = dotted(this.about, isUpdating && "updating…");
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const hasChildren = typeof node.children === "function" || node.children?.length;
    const color = node.color ? new vscode.ThemeColor(node.color) : undefined;
    const [name, ...given] = node.command ?? [];
    return {
      id: node.id,
      label: node.label,
      description: node.description,
      tooltip: node.tooltip,
      iconPath: node.icon && new vscode.ThemeIcon(node.icon, color),
      command: name ? { title: node.label, command: rowCommand(name, given) } : undefined,
      contextValue: node.subject && (node.menu ?? "symbol"),
      collapsibleState: hasChildren ? (node.isExpanded ? Expanded : Collapsed) : None,
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.following, this.view, this.changed).dispose();
  }
}
