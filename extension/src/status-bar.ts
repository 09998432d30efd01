import * as vscode from "vscode";
import { currentFolder, onDidChangeFolder } from "./places";
import type { Server, ServerState } from "./server/client";
import type { Answer, Progress } from "./server/protocol";
import { counted, dotted, percent } from "./wording";

interface Face {
  text: string;
  tooltip: string;
  command?: string;
  isTrouble?: boolean;
}

const FACES: Record<ServerState, Face> = {
  starting: { text: "$(loading~spin) Dossier", tooltip: "The server is starting.", command: "dossier.showLog" },
  running: { text: "$(loading~spin) Dossier", tooltip: "Opening the index." },
  missing: {
    text: "$(cloud-download) Dossier",
    tooltip: "Click to install the server.",
    command: "dossier.installServer",
  },
  failed: {
    text: "$(error) Dossier: stopped",
    tooltip: "The server could not start, or keeps crashing. Click for its log.",
    command: "dossier.showLog",
    isTrouble: true,
  },
};

const UPDATING: Face = { text: "$(sync~spin) Dossier", tooltip: "Updating the index." };

function progressFace({ activity, done, total }: Progress): Face {
  const tooltip = `${activity}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  return { text: `$(sync~spin) Dossier: ${activity.toLowerCase()} ${percent(Math.min(done / total, 1))}`, tooltip };
}

function statusFace(status: Answer<"status">): Face {
  const stages = Object.entries(status.stages);
  const contents = dotted(counted(status.files, "file"), counted(status.symbols, "symbol"));
  const failed = stages.filter(([, { state }]) => state === "failed");
  const behind = stages.filter(([, { state }]) => state === "running" || state === "pending").map(([name]) => name);
  const troubles = [...failed.map(([name, { note }]) => `The ${name} stage failed: ${note}`), ...status.notes];
  const time = new Date().toLocaleTimeString(vscode.env.language, { timeStyle: "short" });
  const freshness = behind.length ? `Still being indexed: ${behind.join(", ")}` : `Up to date at ${time}`;
  const tooltip = [freshness, contents, ...troubles].join("\n");
  if (failed[0]) return { text: `$(warning) Dossier: no ${failed[0][0]}`, tooltip, isTrouble: true };
  return { text: `$(${behind.length ? "sync~spin" : troubles.length ? "warning" : "check"}) Dossier`, tooltip };
}

export function registerStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Dossier";
  const running = new Map<string, Progress>();
  let atRest: Face | undefined;

  function draw(): void {
    const [job] = running.values();
    const face =
      server.state === "running" ? (job ? progressFace(job) : server.isUpdating ? UPDATING : atRest) : undefined;
    const { text, tooltip, command = "dossier.index.focus", isTrouble } = face ?? FACES[server.state];
    const backgroundColor = isTrouble ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    Object.assign(item, { text, tooltip, command, backgroundColor });
    if (currentFolder()) item.show();
    else item.hide();
  }

  async function askStatus(): Promise<void> {
    if (server.state !== "running") return;
    const trouble = (error: Error) => ({ text: "$(warning) Dossier", tooltip: error.message, isTrouble: true });
    atRest = await server.ask("status", { root: currentFolder() }).then(statusFace, trouble);
    draw();
  }

  draw();
  return vscode.Disposable.from(
    item,
    server.onDidChangeState(() => {
      running.clear();
      atRest = undefined;
      draw();
    }),
    server.onDidProgress((progress) => {
      const key = `${progress.stage} ${progress.root}`;
      // A save is dealt with before anybody could read a notice of it.
      if (progress.hasEnded || progress.total < 2) running.delete(key);
      else running.set(key, progress);
      draw();
    }),
    server.onDidChangeActivity(() => {
      // What was true before the change says nothing now.
      atRest = UPDATING;
      draw();
    }),
    server.onDidChange(askStatus),
    onDidChangeFolder(askStatus),
  );
}
