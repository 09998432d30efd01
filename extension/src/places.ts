import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as vscode from "vscode";

/** A line of the index, which unsaved text may have moved. Only `locations.ts` turns it into one of the editor. */
export interface Place {
  path: string;
  line: number;
  /** The symbol that is defined there. */
  id?: string | null;
  /** The id of a symbol that the line uses. */
  uses?: string | null;
}

/** A symbol has its own root where several folders were asked. */
export function rootOf(found: { root: string }, symbol: Place & { root?: string }): string {
  return symbol.root ?? found.root;
}

/** What tells two folders' hits apart. Nothing where there is only one. */
export function folderLabel(root: string): string {
  return hasSeveralFolders() ? basename(root) : "";
}

function resolved(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** The path from a folder to what lies in it, or nothing. */
function pathWithin(folder: string, file: string): string | undefined {
  const path = relative(resolved(folder), file);
  return isAbsolute(path) || path.split(sep)[0] === ".." ? undefined : path;
}

export function holdsHome(folder: vscode.Uri): boolean {
  return pathWithin(folder.fsPath, resolved(homedir())) !== undefined;
}

/** An index resolves links. In a folder that was opened through one, the resolved path is another document. */
export function fileUri(root: string, path: string): vscode.Uri {
  const file = resolve(root, path);
  let folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  // The index may reach above the open folders.
  while (folders.length) {
    for (const folder of folders) {
      const within = pathWithin(folder, file);
      if (within !== undefined) return vscode.Uri.file(join(folder, within));
    }
    folders = folders.filter((folder) => dirname(folder) !== folder).map(dirname);
  }
  return vscode.Uri.file(file);
}

let lastInWorkspace: vscode.Uri | undefined;

/** The workspace folder that the user last worked in. The server finds the index that it belongs to. */
export function currentFolder(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (uri && vscode.workspace.getWorkspaceFolder(uri)) lastInWorkspace = uri;
  const folder = lastInWorkspace && vscode.workspace.getWorkspaceFolder(lastInWorkspace);
  return (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
}

export function onDidChangeFolder(listener: () => void): vscode.Disposable {
  let known = currentFolder();
  function check(): void {
    if (known === currentFolder()) return;
    known = currentFolder();
    listener();
  }
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(check),
    vscode.workspace.onDidChangeWorkspaceFolders(check),
  );
}

export function hasSeveralFolders(): boolean {
  return (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
}
