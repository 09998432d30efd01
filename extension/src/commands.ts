import * as vscode from "vscode";

/** Registers `dossier.<name>`. A failure is shown as the server worded it. */
export function command<Arguments extends unknown[]>(
  name: string,
  run: (...given: Arguments) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`dossier.${name}`, async (...given: Arguments) => {
    try {
      await run(...given);
    } catch (error) {
      complain(error as Error);
    }
  });
}

export function complain(error: Error): void {
  void vscode.window.showErrorMessage(inert(`Dossier: ${error.message}`));
}

/** An error's further lines list candidates, for a terminal. */
export function firstLine(error: Error): string {
  return error.message.replace(/(\. [^.\n]*:)?\n.*/s, "");
}

/** Notifications turn `[a](command:b)` into a link, and pickers turn `$(name)` into an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}
