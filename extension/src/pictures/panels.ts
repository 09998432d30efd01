// The treemap and the call graph, each in a webview that can load nothing but what the extension gives it.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { command } from "../commands";
import type { Place } from "../places";
import { scopeOf } from "../reports";
import type { Server } from "../server/client";
import type { Asked } from "../server/protocol";
import { pickSymbol, shortName, symbolCommand } from "../subjects";

/** What a page sends: a place to open, or a symbol to draw the calls of. */
export type PageMessage = Place | { centre: string };

/** One tab, which each new picture of its kind takes over. */
class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private root = "";

  show(title: string, root: string, html: string): void {
    this.panel ??= this.create(title);
    this.root = root;
    this.panel.title = title;
    this.panel.webview.html = html;
    this.panel.reveal();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(title: string): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("dossier.picture", title, vscode.ViewColumn.Active, {
      enableScripts: true,
      // Opening code hides the picture, and coming back should find it zoomed as it was.
      retainContextWhenHidden: true,
      localResourceRoots: [],
    });
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((message: PageMessage) => {
      const { root } = this;
      if ("centre" in message)
        return vscode.commands.executeCommand("dossier.showCallGraph", { symbol: message.centre, root });
      // In another group if there is one, so that the picture stays in sight.
      const other = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== panel.viewColumn);
      return vscode.commands.executeCommand("dossier.open", root, message, { viewColumn: other?.viewColumn });
    });
    return panel;
  }
}

async function graphPage(context: vscode.ExtensionContext, picture: object): Promise<string> {
  const read = (name: string) => readFile(context.asAbsolutePath(`dist/call-graph.${name}`), "utf8");
  const [script, style] = await Promise.all([read("js"), read("css")]);
  const nonce = randomUUID();
  return `<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
            content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'">
      <style nonce="${nonce}">${style}</style>
    </head>
    <body>
      <script id="data" type="application/json">${JSON.stringify(picture).replaceAll("<", "\\u003c")}</script>
      <script nonce="${nonce}">${script}</script>
    </body>
    </html>`;
}

export function registerPictures(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const [treemap, graph] = [new Panel(), new Panel()];
  const drawing = { location: vscode.ProgressLocation.Window, title: "Drawing" };

  async function showCalls(title: string, asked: Asked<"call_picture">): Promise<void> {
    const picture = await vscode.window.withProgress(drawing, () => server.ask("call_picture", asked));
    graph.show(title, picture.root, await graphPage(context, picture));
  }

  return vscode.Disposable.from(
    treemap,
    graph,
    command("showTreemap", async (given: unknown) => {
      const ask = () => server.request<{ root: string; html: string }>("treemapPage", scopeOf(given));
      const { root, html } = await vscode.window.withProgress(drawing, ask);
      treemap.show("Treemap", root, html);
    }),
    symbolCommand(server, "showCallGraph", (subject) => showCalls(`Calls: ${shortName(subject)}`, subject)),
    symbolCommand(server, "tracePath", async (source) => {
      const target = await pickSymbol(server, `Trace the calls from ${shortName(source)} to…`, source.root);
      if (target) await showCalls(`Paths: ${shortName(target)}`, { ...source, target: target.symbol });
    }),
  );
}
