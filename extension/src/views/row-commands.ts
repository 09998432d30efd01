// VS Code forgets the arguments of a row's command when a view is refreshed, while the old row can still be clicked.
// So each row gets a command of its own, which takes none.
import * as vscode from "vscode";

// Far more than the views have drawn at any one time.
const KEPT = 20_000;

const registered = new Map<string, { id: string; registration: vscode.Disposable }>();
let count = 0;

export function rowCommand(name: string, given: unknown[]): string {
  const key = JSON.stringify([name, given]);
  let known = registered.get(key);
  if (!known) {
    const id = `_dossier.row.${count++}`;
    const run = () => vscode.commands.executeCommand(`dossier.${name}`, ...given);
    known = { id, registration: vscode.commands.registerCommand(id, run) };
  }
  // A map keeps its order, so the first is the one that was drawn longest ago.
  registered.delete(key);
  registered.set(key, known);
  for (const [oldest, { registration }] of registered) {
    if (registered.size <= KEPT) break;
    registration.dispose();
    registered.delete(oldest);
  }
  return known.id;
}
