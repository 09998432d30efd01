// The treemap, the pictures and a line's commits, each in a webview that can load nothing but what the extension gives it.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";
import { command, complain, firstLine, inert } from "../commands";
import { openPlace, peek } from "../locations";
import type { Place } from "../places";
import { scopeOf } from "../reports";
import type { Server } from "../server/client";
import type { Answer, Picture } from "../server/protocol";
import { type Given, pickSymbol, routeOf, selectedPlace, shortName, subjectOf, symbolCommand } from "../subjects";
import { escaped, whyPage } from "./why";

/** What a page sends: lines to open, parameters to draw, or a step of the trail to go back to. */
export type PageMessage = Place | { places: Place[] } | { onward: object } | { back: number };

/** What the page of a picture is given. */
export interface Drawing {
  picture: Picture;
  trail: string[];
}

interface Step {
  asked: { root?: string | undefined; [parameter: string]: unknown };
  name: string;
}

interface Page {
  root: string;
  title: string;
  name: string;
  html: string;
}

type Draw = (asked: Step["asked"], trail: string[]) => Promise<Page>;

const OPTIONS = { enableScripts: true, localResourceRoots: [] };

/** One tab, which each new picture of its kind takes over. It keeps its questions, and asks again after a reload. */
class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private latest = 0;
  private readonly restoring: vscode.Disposable;

  constructor(
    private readonly viewType: string,
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly draw: Draw,
    private readonly column = vscode.ViewColumn.Active,
  ) {
    this.restoring = vscode.window.registerWebviewPanelSerializer(viewType, {
      deserializeWebviewPanel: async (panel) => {
        const step = this.trail.at(-1);
        if (!step || this.panel) return void panel.dispose();
        this.adopt(panel);
        await this.go(step.asked, this.trail.slice(0, -1)).catch((error) => (panel.webview.html = apology(error)));
      },
    });
  }

  async show(asked: Step["asked"]): Promise<void> {
    await this.go(asked, []);
    this.panel?.reveal();
  }

  dispose(): void {
    this.restoring.dispose();
  }

  private get trail(): Step[] {
    return this.context.workspaceState.get(this.viewType, []);
  }

  private async go(asked: Step["asked"], before: Step[]): Promise<void> {
    const [turn, names] = [++this.latest, before.map(({ name }) => name)];
    const drawing = { location: vscode.ProgressLocation.Window, title: "Drawing" };
    const { root, title, name, html } = await vscode.window.withProgress(drawing, () => this.draw(asked, names));
    if (turn !== this.latest) return;
    // Opening code hides the picture, and coming back should find it zoomed as it was.
    const options = { ...OPTIONS, retainContextWhenHidden: true };
    const panel =
      this.panel ?? this.adopt(vscode.window.createWebviewPanel(this.viewType, title, this.column, options));
    panel.title = title;
    panel.webview.html = html;
    await this.context.workspaceState.update(this.viewType, [...before, { asked: { ...asked, root }, name }]);
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    this.panel = panel;
    panel.webview.options = OPTIONS;
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((message: PageMessage) => this.follow(panel, message).catch(complain));
    return panel;
  }

  private async follow(panel: vscode.WebviewPanel, message: PageMessage): Promise<void> {
    const { trail, server } = this;
    const root = trail.at(-1)?.asked.root ?? "";
    if ("onward" in message) return this.go({ ...message.onward, root }, trail);
    if ("back" in message) return this.go(trail[message.back]?.asked ?? { root }, trail.slice(0, message.back));
    const places = "places" in message ? message.places : [message];
    if (!places[0]) return;
    // In another group if there is one, so that the picture stays in sight.
    const other = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== panel.viewColumn);
    await openPlace(server, root, places[0], { viewColumn: other?.viewColumn });
    if (places[1]) await peek(server, root, places[0], places);
  }
}

function apology(error: Error): string {
  const text = escaped(`This cannot be drawn again: ${firstLine(error)}`);
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'"><p>${text}</p>`;
}

async function picturePage(context: vscode.ExtensionContext, drawing: Drawing): Promise<string> {
  const read = (name: string) => readFile(context.asAbsolutePath(`dist/page.${name}`), "utf8");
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
      <script id="data" type="application/json">${JSON.stringify(drawing).replaceAll("<", "\\u003c")}</script>
      <script nonce="${nonce}">${script}</script>
    </body>
    </html>`;
}

export function registerPictures(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const pictures = (kind: string, request: string) =>
    new Panel(`dossier.${kind.toLowerCase()}`, context, server, async (asked, before) => {
      const picture = await server.request<Picture>(request, asked);
      const { root, name } = picture;
      const html = await picturePage(context, { picture, trail: [...before, name] });
      return { root, name, title: inert(`${kind}: ${name}`), html };
    });
  const [calls, flow] = [pictures("Calls", "callPicture"), pictures("Flow", "flowPicture")];
  const architecture = pictures("Architecture", "architecturePicture");
  const treemap = new Panel("dossier.treemap", context, server, async (asked) => ({
    ...(await server.request<{ root: string; html: string }>("treemapPage", asked)),
    title: "Treemap",
    name: "",
  }));

  const drawWhy: Draw = async (asked) => {
    const found = await server.request<Answer<"why">>("datedWhy", asked);
    const title = inert(`Why: ${basename(found.path)}:${found.firstLine}`);
    return { root: found.root, title, name: "", html: whyPage(found, randomUUID()) };
  };
  const why = new Panel("dossier.why", context, server, drawWhy, vscode.ViewColumn.Beside);

  return vscode.Disposable.from(
    why,
    command("why", async () => why.show(await selectedPlace(server))),
    calls,
    flow,
    architecture,
    treemap,
    command("showTreemap", (given: unknown) => treemap.show(scopeOf(given))),
    command("showArchitecture", (given: unknown) => architecture.show(scopeOf(given))),
    command("showFlow", async (given: Given) => {
      const subject = await subjectOf(server, given);
      if (subject) await flow.show({ ...subject, route: routeOf(given) });
    }),
    symbolCommand(server, "showCallGraph", (subject) => calls.show({ ...subject })),
    symbolCommand(server, "tracePath", async (source) => {
      const target = await pickSymbol(server, `Trace the calls from ${shortName(source)} to…`, source.root);
      if (target) await calls.show({ ...source, target: target.symbol });
    }),
  );
}
