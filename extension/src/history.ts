// A symbol's commits, and what each did to it.
import * as vscode from "vscode";
import { command, inert } from "./commands";
import type { Server } from "./server/client";
import type { Answer, Subject } from "./server/protocol";
import { shortName, symbolCommand } from "./subjects";
import { caveats, commitFacts, commitIcon, counted } from "./wording";

const SCHEME = "dossier-revision";
const SIDES = ["before", "after"] as const;

type Revision = Subject & { sha: string };

async function pickCommit(server: Server, subject: Subject, onlyFixes: boolean): Promise<void> {
  const history = await server.ask("dated_history", { ...subject, limit: 1000 });
  const commits = history.commits.filter((commit) => !onlyFixes || (commit.isFix && commit.counted));
  if (!commits.length) {
    const nothing = `${shortName(subject)} has no ${onlyFixes ? "fixes" : "commits"}.`;
    return void vscode.window.showInformationMessage(inert([nothing, ...caveats(history)].join(" ")));
  }
  const count = onlyFixes ? counted(commits.length, "fix", "fixes") : counted(history.commitCount, "commit");
  const choices = commits.map((commit) => ({
    label: inert(commit.subject),
    description: commit.sha.slice(0, 8),
    detail: inert(commitFacts(commit)),
    iconPath: new vscode.ThemeIcon(commitIcon(commit)),
    sha: commit.sha,
  }));
  const picked = await vscode.window.showQuickPick(choices, {
    title: inert(`${shortName(subject)}: ${count}`),
    placeHolder: "Pick a commit to see what it changed here",
    matchOnDescription: true,
    matchOnDetail: true,
  });
  if (picked) await vscode.commands.executeCommand("dossier.showRevision", { ...subject, sha: picked.sha });
}

export function registerHistory(server: Server): vscode.Disposable {
  // Both sides of a diff are read right after its command has asked, so the last answer is all there is to keep.
  let last: { query: string; answer: Answer<"commit_diff"> } | undefined;
  async function revisionAt(query: string): Promise<Answer<"commit_diff">> {
    if (last?.query !== query) last = { query, answer: await server.ask("commit_diff", JSON.parse(query)) };
    return last.answer;
  }

  async function showRevision({ symbol, root, sha }: Revision): Promise<void> {
    const query = JSON.stringify({ symbol, root, sha });
    const revision = await revisionAt(query);
    const sides = SIDES.map((side) => {
      const { path } = revision[side] ?? revision.after;
      return vscode.Uri.from({ scheme: SCHEME, authority: side, path: `/${path}`, query });
    });
    const title = inert(`${shortName({ symbol, root })}: ${revision.title}`);
    // Two equal panes would say less than the title does.
    const isSame = revision.before?.text === revision.after.text;
    if (isSame) await vscode.commands.executeCommand("vscode.open", sides[1], {}, title);
    else await vscode.commands.executeCommand("vscode.diff", ...sides, title);
  }

  return vscode.Disposable.from(
    symbolCommand(server, "showHistory", (subject) => pickCommit(server, subject, false)),
    symbolCommand(server, "showFixes", (subject) => pickCommit(server, subject, true)),
    command("showRevision", showRevision),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent({ authority, query }) {
        return (await revisionAt(query))[authority === "before" ? "before" : "after"]?.text ?? "";
      },
    }),
  );
}
