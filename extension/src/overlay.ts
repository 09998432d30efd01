// Marks risky functions in the gutter, in the overview ruler and at the end of their first line.
import * as vscode from "vscode";
import { command } from "./commands";
import { debounced } from "./debounced";
import type { Server } from "./server/client";
import type { RiskMark } from "./server/protocol";

const SETTING = "dossier.riskOverlay";
const LEVELS = ["high", "medium"] as const;
// Until then the editor moves the marks with the text by itself.
const TYPING_PAUSE_MS = 600;

function decorationType(context: vscode.ExtensionContext, level: RiskMark["level"]): vscode.TextEditorDecorationType {
  const color = new vscode.ThemeColor(`dossier.${level}Risk`);
  const icon = (theme: string) => ({ gutterIconPath: context.asAbsolutePath(`extension/media/${level}-${theme}.svg`) });
  return vscode.window.createTextEditorDecorationType({
    light: icon("light"),
    dark: icon("dark"),
    overviewRulerColor: color,
    overviewRulerLane: level === "high" ? vscode.OverviewRulerLane.Full : vscode.OverviewRulerLane.Left,
    after: { color, margin: "0 0 0 3ch", fontStyle: "italic" },
  });
}

function decoration(document: vscode.TextDocument, mark: RiskMark): vscode.DecorationOptions {
  const hoverMessage = new vscode.MarkdownString(`**${mark.sign} ${mark.level} risk**\n\n`);
  // A reason may hold an author's name, and only a code block keeps a URL in it from becoming a link.
  hoverMessage.appendCodeblock([...mark.reasons, ...mark.remedies.map((remedy) => `→ ${remedy}`)].join("\n"), "text");
  const { end } = document.lineAt(Math.min(mark.range.line, document.lineCount) - 1).range;
  const contentText = `${mark.sign} ${mark.level} risk`;
  return { range: new vscode.Range(end, end), hoverMessage, renderOptions: { after: { contentText } } };
}

export function registerOverlay(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const types = new Map(LEVELS.map((level) => [level, decorationType(context, level)]));
  const isOn = () => vscode.workspace.getConfiguration().get<boolean>(SETTING);

  async function marksOf({ uri }: vscode.TextDocument): Promise<RiskMark[]> {
    if (!isOn() || uri.scheme !== "file" || server.state !== "running") return [];
    return (await server.request<{ marks: RiskMark[] }>("riskMarks", { uri: `${uri}` })).marks;
  }

  async function draw(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    const marks = await marksOf(document).catch(() => []);
    if (document.version !== version) return;
    for (const [level, type] of types) {
      const shown = marks.filter((mark) => isOn() && mark.level === level);
      editor.setDecorations(
        type,
        shown.map((mark) => decoration(document, mark)),
      );
    }
  }

  function turn(on: boolean): Thenable<void> {
    const settings = vscode.workspace.getConfiguration();
    const isSetByWorkspace = settings.inspect(SETTING)?.workspaceValue !== undefined;
    return settings.update(SETTING, on, !isSetByWorkspace);
  }

  const drawAll = () => vscode.window.visibleTextEditors.forEach(draw);
  const drawAfterTyping = debounced(TYPING_PAUSE_MS, drawAll);
  return vscode.Disposable.from(
    ...types.values(),
    command("showRiskOverlay", () => turn(true)),
    command("hideRiskOverlay", () => turn(false)),
    server.onDidChange(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === "file" && drawAfterTyping()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SETTING) && drawAll()),
  );
}
