import type * as vscode from "vscode";
import { registerNavigation } from "./navigation";
import { registerSearch } from "./search/palette";
import { Server } from "./server/client";
import { manageServer } from "./server/lifecycle";
import { registerTools } from "./tools";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  context.subscriptions.push(
    server,
    manageServer(context, server),
    registerTools(context, server),
    registerNavigation(server),
    registerSearch(server),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
