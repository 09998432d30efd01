import { join } from "node:path";
import * as vscode from "vscode";

export interface Place {
  path: string;
  line: number;
}

export function fileUri(root: string, path: string): vscode.Uri {
  return vscode.Uri.file(join(root, path));
}

export function locationOf(root: string, { path, line }: Place): vscode.Location {
  return new vscode.Location(fileUri(root, path), new vscode.Position(Math.max(line - 1, 0), 0));
}

export async function openPlace(root: string, place: Place, options: vscode.TextDocumentShowOptions = {}) {
  const { uri, range } = locationOf(root, place);
  const document = await vscode.workspace.openTextDocument(uri);
  const line = document.lineAt(document.validatePosition(range.start));
  const start = new vscode.Position(line.lineNumber, line.firstNonWhitespaceCharacterIndex);
  return vscode.window.showTextDocument(document, { selection: new vscode.Range(start, start), ...options });
}

/** The workspace folder that the user is working in. The server finds the index that it belongs to. */
export function currentFolder(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return ((uri && vscode.workspace.getWorkspaceFolder(uri)) ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
}
