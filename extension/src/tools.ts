import * as vscode from "vscode";
import { currentFolder } from "./places";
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
          const text = await server.text(operation, { root: currentFolder(), ...parameters }, budget, token);
          return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
        },
      }),
    ),
  );
}
