import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { inert } from "./commands";
import { locateOne, show } from "./locations";
import { folderLabel, type Place } from "./places";
import type { Server } from "./server/client";
import { dotted, kindIcon } from "./wording";

// Long enough to pass over the keys of one word, short enough to feel immediate.
const TYPING_PAUSE_MS = 120;

export interface Choice extends vscode.QuickPickItem {
  target?: Place & { root: string; id: string };
  /** Choosing it types this, and the picker stays open. */
  types?: string;
}

interface LivePicker {
  placeholder: string;
  title?: string;
  value?: string | undefined;
  find(text: string, token: vscode.CancellationToken): Promise<Choice[]>;
  /** A slower, better list, which takes the place of the one that `find` gave. */
  refine?(text: string, token: vscode.CancellationToken): Promise<Choice[] | undefined>;
  /** A button closes the picker, and `run` gets what was typed. */
  buttons?: (vscode.QuickInputButton & { run(text: string): unknown })[];
}

export function symbolChoice(
  root: string,
  symbol: Place & { id: string; qualifiedName: string; kind: string },
): Choice {
  return {
    label: inert(symbol.qualifiedName),
    description: inert(dotted(folderLabel(root), `${symbol.path}:${symbol.line}`)),
    iconPath: new vscode.ThemeIcon(kindIcon(symbol.kind)),
    target: { root, id: symbol.id, path: symbol.path, line: symbol.line },
  };
}

export function remark(text: string, icon = "info"): Choice {
  return { label: inert(text), iconPath: new vscode.ThemeIcon(icon) };
}

/** Asks the server as the user types, and previews the code of the choice under the cursor. */
export async function pickLive(
  server: Server,
  options: LivePicker,
): Promise<{ text: string; target: Choice["target"] & {} } | undefined> {
  const picker = vscode.window.createQuickPick<Choice>();
  const { placeholder, title, value = "", buttons = [] } = options;
  // VS Code would otherwise put the server's ranking in an order of its own.
  Object.assign(picker, { placeholder, title, value, buttons, sortByLabel: false });
  const asking = askWhileTyping(picker, options);
  const restore = previewActive(server, picker);
  let pressed: (typeof buttons)[number] | undefined;
  let target: Choice["target"];
  picker.onDidTriggerButton((button) => {
    pressed = buttons.find((each) => each === button);
    picker.hide();
  });
  picker.onDidAccept(async () => {
    const choice = await asking.chosen();
    if (choice?.types) picker.value = choice.types;
    target = choice?.target;
    if (target) picker.hide();
  });
  picker.show();
  await new Promise((resolve) => picker.onDidHide(resolve));
  const text = picker.value;
  vscode.Disposable.from(asking, picker).dispose();
  await restore();
  await pressed?.run(text);
  return target && { text, target };
}

/** What was selected stays so, and stays in the list. */
function replaceChoices(picker: vscode.QuickPick<Choice>, choices: Choice[]): void {
  const [active] = picker.activeItems;
  const items: Choice[] = choices.map((choice) => ({ ...choice, alwaysShow: true }));
  const isActive = ({ target }: Choice) => target?.id === active?.target?.id && target?.root === active?.target?.root;
  if (active?.target && !items.some(isActive)) items.splice(picker.items.indexOf(active), 0, active);
  picker.items = items;
  if (active?.target) picker.activeItems = items.filter(isActive);
}

function askWhileTyping(picker: vscode.QuickPick<Choice>, { find, refine }: LivePicker) {
  let latest = new vscode.CancellationTokenSource();
  // The text that the items answer, and the wait for those of the text that is there now.
  let listedFor: string | undefined;
  let listing = Promise.resolve();

  async function list(pause: number, token: vscode.CancellationToken): Promise<void> {
    const text = picker.value;
    await setTimeout(pause);
    if (token.isCancellationRequested) return;
    const choices = await find(text, token).catch((error: Error) => [remark(error.message, "warning")]);
    if (token.isCancellationRequested) return;
    picker.items = choices.map((choice) => ({ ...choice, alwaysShow: true }));
    listedFor = text;
  }

  async function ask(pause: number): Promise<void> {
    latest.cancel();
    latest = new vscode.CancellationTokenSource();
    const { token } = latest;
    picker.busy = true;
    listing = list(pause, token);
    await listing;
    if (token.isCancellationRequested) return;
    // The first list is still good, so a failure is passed over.
    const refined = await refine?.(picker.value, token).catch(() => undefined);
    if (token.isCancellationRequested) return;
    if (refined) replaceChoices(picker, refined);
    picker.busy = false;
  }

  /** What Enter means. A list for an earlier text has no say, and nothing is chosen if the user types on. */
  async function chosen(): Promise<Choice | undefined> {
    const [active] = picker.activeItems;
    if (listedFor === picker.value) return active && picker.items.includes(active) ? active : picker.items[0];
    const { token } = latest;
    await listing;
    return token.isCancellationRequested ? undefined : picker.items[0];
  }

  picker.onDidChangeValue(() => ask(TYPING_PAUSE_MS));
  void ask(0);
  return { chosen, dispose: () => latest.cancel() };
}

/** Returns what puts the editor back as it was. */
function previewActive(server: Server, picker: vscode.QuickPick<Choice>): () => Promise<void> {
  const before = vscode.window.activeTextEditor;
  const selection = before?.selection;
  const openTabs = () => vscode.window.tabGroups.activeTabGroup.tabs;
  const tabsBefore = new Set(openTabs().map((tab) => tab.input instanceof vscode.TabInputText && `${tab.input.uri}`));
  let previewing: Promise<unknown> | undefined;
  let isClosed = false;
  picker.onDidChangeActive(([choice]) => {
    if (!choice?.target) return;
    const isStillActive = () => !isClosed && picker.activeItems[0]?.target === choice.target;
    previewing = Promise.all([locateOne(server, choice.target.root, choice.target), previewing])
      .then(([location]) => (isStillActive() ? show(location, { preview: true, preserveFocus: true }) : undefined))
      // The file may have gone since it was indexed. Choosing it says so.
      .catch(() => {});
  });
  return async () => {
    isClosed = true;
    if (!previewing) return;
    await previewing;
    const previews = openTabs().filter(
      ({ input, isDirty }) => input instanceof vscode.TabInputText && !tabsBefore.has(`${input.uri}`) && !isDirty,
    );
    await vscode.window.tabGroups.close(previews);
    if (before) await vscode.window.showTextDocument(before.document, { viewColumn: before.viewColumn, selection });
  };
}
