import * as vscode from "vscode";
import { holdsHome } from "./places";
import type { Server } from "./server/client";

interface Input {
  budget?: number;
  root?: string;
}

/** Offers language models each tool that the manifest lists. The server checks their input and words their answers. */
export function registerTools(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const tools: { name: string; displayName: string }[] = context.extension.packageJSON.contributes.languageModelTools;
  return vscode.Disposable.from(
    ...tools.map(({ name, displayName }) =>
      vscode.lm.registerTool<Input>(name, {
        prepareInvocation: () => ({ invocationMessage: displayName }),
        async invoke({ input: { budget, ...parameters } }, token) {
          const operation = name.replace("dossier_", "");
          const text = await server.text(operation, parameters, { budget }, token);
          return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
        },
      }),
    ),
  );
}

/** The same tools over MCP, with its prompts and resources. Off by default, or a model would see each tool twice. */
export function registerMcpServers(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changed,
    server.onDidChangeState(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("dossier.mcp") && changed.fire()),
    vscode.lm.registerMcpServerDefinitionProvider("dossier", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions() {
        const [command, ...words] = server.command;
        if (!command || !vscode.workspace.getConfiguration().get("dossier.mcp")) return [];
        // `--root` would have the server index a home folder, which it otherwise declines.
        const folders = vscode.workspace.workspaceFolders?.filter(({ uri }) => !holdsHome(uri));
        return folders?.map(({ name, uri }) => {
          const definition = new vscode.McpStdioServerDefinition(`Dossier (${name})`, command, [
            ...words,
            "mcp",
            "--root",
            uri.fsPath,
          ]);
          return Object.assign(definition, { cwd: server.folder });
        });
      },
    }),
  );
}
