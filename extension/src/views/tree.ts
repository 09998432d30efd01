import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { hasSeveralFolders, type Place } from "../places";
import type { Server } from "../server/client";
import type { Subject } from "../server/protocol";
import { dotted, kindIcon } from "../wording";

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
  subject?: Subject;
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
    command: ["open", root, symbol],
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

/** A view whose nodes are asked for only while it is visible. With none, it shows the manifest's welcome. */
export class Tree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Node>;
  private readonly following: vscode.Disposable;

  constructor(
    name: string,
    private readonly server: Server,
    private readonly load: () => Promise<Node[]>,
  ) {
    this.view = vscode.window.createTreeView(`dossier.${name}`, { treeDataProvider: this });
    this.following = server.onDidChange(this.refresh);
  }

  readonly refresh = (): void => this.changed.fire();

  nameFolder(root: string): void {
    this.view.description = hasSeveralFolders() ? basename(root) : "";
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    if (this.server.state !== "running") return [];
    const children = parent ? (parent.children ?? []) : this.load;
    return Array.isArray(children) ? children : children().catch((error) => [noteNode(error.message, "warning")]);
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
      command: name ? { title: node.label, command: `dossier.${name}`, arguments: given } : undefined,
      contextValue: node.subject && "symbol",
      collapsibleState: hasChildren ? (node.isExpanded ? Expanded : Collapsed) : None,
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.following, this.view, this.changed).dispose();
  }
}
