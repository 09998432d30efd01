import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { debounced } from "../debounced";
import { currentFolder } from "../places";
import { findServer } from "./find";
import type { Answer, Asked, OperationName, Progress } from "./protocol";

export type ServerState = "starting" | "running" | "missing" | "failed";

// A hover may link to these, and to no other command.
const HOVER_COMMANDS = [
  "showFlow",
  "showClients",
  "showCallers",
  "showHistory",
  "showRevision",
  "showCallGraph",
  "showImpact",
  "findSimilar",
];
const SERVER_SETTINGS = [
  "lenses",
  "hover",
  "callHierarchy",
  "workspaceSymbols",
  "definitions",
  "riskDiagnostics",
  "reviewDiagnostics",
];
// Stages end in quick succession after a save, and one redrawing serves them all.
const SETTLING_MS = 200;
/** A document makes links of the paths, so it needs them whole. */
type TextForm = { budget?: number | undefined; wholePaths?: boolean };

const MAX_CRASHES = 5;
const CRASHES_COUNT_FOR_MS = 180_000;

function serverSettings(): object {
  const settings = vscode.workspace.getConfiguration("dossier");
  return { dossier: Object.fromEntries(SERVER_SETTINGS.map((name) => [name, settings.get(name)])) };
}

/** The language server: one for the window, whatever folders it has. */
export class Server implements vscode.Disposable {
  state: ServerState = "starting";
  /** What runs `dossier`. Empty while there is none. */
  command: string[] = [];
  readonly log = vscode.window.createOutputChannel("Dossier", { log: true });

  /** The folders in which a stage is running or still to run. */
  private readonly updating = new Set<string>();

  private readonly activityChanged = new vscode.EventEmitter<void>();
  private readonly stateChanged = new vscode.EventEmitter<void>();
  private readonly progressed = new vscode.EventEmitter<Progress>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  readonly onDidChangeActivity = this.activityChanged.event;
  readonly onDidProgress = this.progressed.event;
  /** Answers may differ now: a stage has landed, or the server has come or gone. */
  readonly onDidChange = this.changed.event;

  private readonly announceChange = debounced(SETTLING_MS, () => this.changed.fire());
  private client: LanguageClient | undefined;
  private crashes: number[] = [];
  private launching = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** Where the command runs. In the workspace, `python -m` would import the repository's own modules. */
  get folder(): vscode.Uri {
    return this.context.extensionUri;
  }

  /** From the first stage that a change starts until the last has ended. */
  get isUpdating(): boolean {
    return this.updating.size > 0;
  }

  /** Starts the server, in the place of any that is running. */
  start(): Promise<void> {
    this.crashes = [];
    this.launching = this.launching.then(() => this.launch());
    return this.launching;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(`The server did not stop in good order: ${error}`));
  }

  async sendSettings(): Promise<void> {
    await this.launching;
    if (this.state !== "running") return;
    await this.client?.sendNotification("workspace/didChangeConfiguration", { settings: serverSettings() });
  }

  dispose(): void {
    vscode.Disposable.from(this.activityChanged, this.stateChanged, this.progressed, this.changed, this.log).dispose();
  }

  ask<Name extends OperationName>(name: Name, parameters: Asked<Name>, token?: vscode.CancellationToken) {
    const method = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    return this.request<Answer<Name>>(method, parameters, token);
  }

  /** Any operation's answer as the command line prints it. */
  async text(operation: string, parameters: object, form: TextForm, token?: vscode.CancellationToken) {
    const question = { operation, arguments: parameters, ...form, activeRoot: currentFolder() };
    return (await this.request<{ text: string }>("text", question, token)).text;
  }

  async request<Result>(name: string, parameters: object, token?: vscode.CancellationToken): Promise<Result> {
    await this.launching;
    if (!this.client || this.state === "failed") {
      throw new Error(
        this.state === "missing"
          ? "The server is not installed. Run “Dossier: Install Server”."
          : "The server is not running. “Dossier: Show Log” says why, and “Dossier: Restart Server” tries again.",
      );
    }
    // The client takes an undefined token for a second parameter.
    const method = `dossier/${name}`;
    return token ? this.client.sendRequest(method, parameters, token) : this.client.sendRequest(method, parameters);
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.updating.clear();
    void vscode.commands.executeCommand("setContext", "dossier.server", state);
    this.stateChanged.fire();
    this.announceChange();
  }

  private async launch(): Promise<void> {
    await this.stop();
    this.enter("starting");
    // Activation ends here, before the wheel is hashed and the client's library is read.
    await setImmediate();
    this.command = await findServer(this.context, this.log);
    const [command, ...words] = this.command;
    if (!command) return this.enter("missing");
    this.log.info(`Starting ${[command, ...words].join(" ")}`);
    const { State } = await import("./language-client.js");
    const client = await this.newClient(command, words);
    this.client = client;
    client.onNotification("dossier/progress", (progress: Progress) => {
      this.progressed.fire(progress);
      if (progress.hasEnded) this.announceChange();
    });
    client.onNotification("dossier/activity", ({ root, isUpdating }: { root: string; isUpdating: boolean }) => {
      this.updating[isUpdating ? "add" : "delete"](root);
      this.activityChanged.fire();
      if (!isUpdating) this.announceChange();
    });
    client.onDidChangeState(({ oldState, newState }) => {
      if (client !== this.client) return;
      if (newState === State.Running) this.enter("running");
      else if (oldState === State.Running) this.recover();
    });
    await client.start().catch(() => this.client === client && this.state !== "failed" && this.enter("failed"));
  }

  /** After a crash it is started again, up to a point. */
  private recover(): void {
    const crashes = [...this.crashes.filter((time) => time > Date.now() - CRASHES_COUNT_FOR_MS), Date.now()];
    if (crashes.length < MAX_CRASHES) void this.start();
    else this.enter("failed");
    this.crashes = crashes;
  }

  private async newClient(command: string, words: string[]): Promise<LanguageClient> {
    const { CloseAction, ErrorAction, QuietClient, RevealOutputChannelOn } = await import("./language-client.js");
    return new QuietClient(
      "dossier",
      "Dossier",
      { command, args: [...words, "lsp"], options: { cwd: this.folder.fsPath } },
      {
        documentSelector: [{ scheme: "file" }],
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
        },
        initializationFailedHandler: () => false,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => ({ plugin: "vscode", ...serverSettings() }),
        markdown: { isTrusted: { enabledCommands: HOVER_COMMANDS.map((name) => `dossier.${name}`) } },
      },
    );
  }
}
