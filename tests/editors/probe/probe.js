// Lets a test do what only another extension can, such as invoking a chat tool. It listens on a socket of the test's.
const net = require("node:net");
const readline = require("node:readline");
const vscode = require("vscode");

const endedTasks = [];
const actions = {
  command: (name, ...rest) => void vscode.commands.executeCommand(name, ...rest),
  finishCommand: async (name, ...rest) => void (await vscode.commands.executeCommand(name, ...rest)),
  setting: (name, value) => vscode.workspace.getConfiguration().update(name, value ?? undefined, true),
  folders: () => vscode.workspace.workspaceFolders?.length ?? 0,
  tools: () => vscode.lm.tools.map((tool) => tool.name),
  async invoke(name, input) {
    const result = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined });
    return result.content.map((part) => part.value).join("");
  },
  async open(path, line, column) {
    const selection = new vscode.Range(line - 1, column, line - 1, column);
    await vscode.window.showTextDocument(vscode.Uri.file(path), { selection, preview: false });
  },
  editor() {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return {};
    const { document, selection } = editor;
    return {
      path: document.uri.path,
      line: selection.active.line + 1,
      column: selection.active.character,
      text: document.getText(),
    };
  },
  async replace(old, text) {
    const editor = vscode.window.activeTextEditor;
    const start = editor.document.getText().indexOf(old);
    const range = new vscode.Range(editor.document.positionAt(start), editor.document.positionAt(start + old.length));
    await editor.edit((edit) => edit.replace(range, text));
  },
  tabs: () => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label)),
  endedTasks: () => endedTasks.splice(0),
  async closeEditors() {
    while (vscode.workspace.textDocuments.some((document) => document.isDirty)) {
      await vscode.window.showTextDocument(vscode.workspace.textDocuments.find((document) => document.isDirty));
      await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
    await vscode.commands.executeCommand("workbench.action.closeAllEditors");
  },
  async links() {
    const { uri } = vscode.window.activeTextEditor.document;
    const links = await vscode.commands.executeCommand("vscode.executeLinkProvider", uri);
    return links.map(({ range }) => vscode.window.activeTextEditor.document.getText(range));
  },
  symbols: async (name) =>
    (await vscode.commands.executeCommand("vscode.executeWorkspaceSymbolProvider", name)).map((each) => each.name),
  extensionsNamed: (name) => vscode.extensions.all.map(({ id }) => id).filter((id) => id.includes(name)),
  visibleTexts: () => vscode.window.visibleTextEditors.map((editor) => editor.document.getText()),
  diagnostics: (path) =>
    vscode.languages
      .getDiagnostics(vscode.Uri.file(path))
      .map(({ range, message }) => `${range.start.line + 1}: ${message}`),
};

exports.activate = (context) => {
  const server = net.createServer((socket) => {
    readline.createInterface({ input: socket }).once("line", async (line) => {
      const [action, ...rest] = JSON.parse(line);
      try {
        socket.end(JSON.stringify({ result: (await actions[action](...rest)) ?? null }));
      } catch (error) {
        socket.end(JSON.stringify({ error: error.message }));
      }
    });
  });
  require("node:fs").rmSync(process.env.PROBE_SOCKET, { force: true });
  vscode.tasks.onDidEndTaskProcess(({ execution: { task }, exitCode }) =>
    endedTasks.push([[task.execution.process, ...task.execution.args].join(" "), exitCode]),
  );
  server.listen(process.env.PROBE_SOCKET);
  context.subscriptions.push({ dispose: () => server.close() });
};
