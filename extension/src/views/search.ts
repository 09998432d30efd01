// The last search's hits, and the queries before it.
import * as vscode from "vscode";
import { command } from "../commands";
import { folderLabel, rootOf } from "../places";
import type { Server } from "../server/client";
import type { Answer, Hit } from "../server/protocol";
import { capitalised, caveats, dotted, hitSignals } from "../wording";
import { type Node, noteNode, symbolNode, Tree } from "./tree";

const RECENT_KEY = "recentQueries";
const RECENT_KEPT = 15;
const LIMIT = 25;

interface Listing {
  title: string;
  ask(): Promise<Pick<Answer<"search">, "root" | "results" | "notes" | "pending">>;
  /** A slower, better listing, which takes this one's place once it has its answer. */
  refined?: Listing;
}

function hitNode(root: string, hit: Hit): Node {
  const node = symbolNode(root, hit);
  const parts = Object.entries(hit.why).map(([name, points]) => `${name} ${points.toFixed(2)}`);
  const score = `Score ${hit.score.toFixed(2)} = ${parts.join(" + ")}`;
  const signals = hitSignals(hit);
  return {
    ...node,
    id: `${root} ${hit.id}`,
    description: dotted(folderLabel(root), node.description, ...signals),
    tooltip: [node.tooltip, score, ...signals.map(capitalised)].join("\n"),
  };
}

export class SearchView implements vscode.Disposable {
  query = "";
  private listing: Listing | undefined;
  private readonly tree: Tree;
  private readonly commands = vscode.Disposable.from(
    command("searchAgain", (query: string) => this.reveal(query)),
    command("clearSearch", () => this.clear()),
  );

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.tree = new Tree("search", server, () => this.nodes());
  }

  get recent(): string[] {
    return this.context.workspaceState.get(RECENT_KEY, []);
  }

  async show(query: string): Promise<void> {
    if (!query.trim()) return;
    this.query = query;
    await this.context.workspaceState.update(RECENT_KEY, [...new Set([query, ...this.recent])].slice(0, RECENT_KEPT));
    const listing = (refine: boolean): Listing => ({
      title: query,
      ask: () => this.server.ask("search", { query, refine, detail: "locations", limit: LIMIT }),
    });
    this.list({ ...listing(false), refined: listing(true) });
  }

  async reveal(query: string): Promise<void> {
    await this.show(query);
    await this.focus();
  }

  list(listing: Listing | undefined): void {
    this.listing = listing;
    this.tree.refresh();
  }

  focus(): Thenable<unknown> {
    return vscode.commands.executeCommand("dossier.search.focus");
  }

  dispose(): void {
    vscode.Disposable.from(this.tree, this.commands).dispose();
  }

  /** The hits first, and on a second go the recent queries. */
  private async clear(): Promise<void> {
    if (!this.listing) await this.context.workspaceState.update(RECENT_KEY, undefined);
    this.query = "";
    this.list(undefined);
  }

  private async refine(listing: Listing): Promise<void> {
    // The first list is still good, so a failure is passed over.
    const answer = await listing.refined?.ask().catch(() => undefined);
    if (answer && this.listing === listing) this.list(listing.refined);
  }

  private async nodes(): Promise<Node[]> {
    const { listing } = this;
    const queries = this.recent.map((query): Node => ({ label: query, command: ["searchAgain", query] }));
    const recent = queries.length
      ? [{ label: "Recent queries", icon: "history", children: queries, isExpanded: !listing }]
      : [];
    if (!listing) return recent;
    const hits = await listing.ask().then(
      (found) => [
        ...found.results.map((hit) => hitNode(rootOf(found, hit), hit)),
        ...(found.results.length ? [] : [noteNode("Nothing relevant was found.")]),
        ...caveats(found).map((note) => noteNode(note)),
      ],
      (error: Error) => [noteNode(error.message, "warning")],
    );
    void this.refine(listing);
    return [{ label: listing.title, icon: "search", children: hits, isExpanded: true }, ...recent];
  }
}
