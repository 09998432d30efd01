import type * as vscode from "vscode";
import { registerHistory } from "./history";
import { registerNavigation } from "./navigation";
import { registerOverlay } from "./overlay";
import { registerPictures } from "./pictures/panels";
import { registerReports } from "./reports";
import { registerSearchDocuments } from "./search/documents";
import { registerSearch } from "./search/palette";
import { Server } from "./server/client";
import { manageServer } from "./server/lifecycle";
import { registerStatusBar } from "./status-bar";
import { registerTesting } from "./testing";
import { registerMcpServers, registerTools } from "./tools";
import { Bases, registerChangesView } from "./views/changes";
import { registerIndexView } from "./views/index";
import { registerRiskView } from "./views/risk";
import { registerRoutesView } from "./views/routes";
import { SearchView } from "./views/search";
import { registerSymbolView } from "./views/symbol";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const searchView = new SearchView(context, server);
  const bases = new Bases(context.workspaceState);
  context.subscriptions.push(
    server,
    manageServer(context, server),
    registerStatusBar(server),
    registerTools(context, server),
    registerMcpServers(server),
    registerNavigation(server),
    registerHistory(server),
    registerOverlay(context, server),
    registerPictures(context, server),
    registerReports(server),
    registerSearch(server, searchView),
    registerSearchDocuments(server),
    searchView,
    registerSymbolView(server),
    registerRoutesView(server),
    registerRiskView(server),
    registerChangesView(server, bases),
    registerTesting(server, bases),
    registerIndexView(server),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
