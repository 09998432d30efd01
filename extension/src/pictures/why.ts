// The commits that wrote some lines, as a page without scripts. The repository's words are escaped, and only a ticket is a link.
import type { Answer } from "../server/protocol";
import { caveats, dotted } from "../wording";

type Writer = Answer<"why">["commits"][number];

const STYLE = `
  body { max-width: 110ch; padding: 4px 18px 24px; color: var(--vscode-foreground); }
  h1 { font-size: 14px; font-weight: 600; overflow-wrap: anywhere; }
  h2 { margin: 0; font-size: 14px; font-weight: 600; }
  article { margin: 14px 0; padding-top: 14px; border-top: 1px solid var(--vscode-panel-border); }
  p { margin: 4px 0; color: var(--vscode-descriptionForeground); }
  .body { margin: 8px 0; color: inherit; white-space: pre-wrap; overflow-wrap: anywhere; }
  pre { margin: 8px 0 0; overflow-x: auto; font: 12px/1.5 var(--vscode-editor-font-family); }
  pre div { min-width: max-content; border: 1px dashed transparent; border-width: 0 0 0 3px; padding-left: 4px; }
  pre .added { background: var(--vscode-diffEditor-insertedLineBackground); border-color: var(--vscode-diffEditor-insertedTextBorder, transparent); }
  pre .deleted { background: var(--vscode-diffEditor-removedLineBackground); border-color: var(--vscode-diffEditor-removedTextBorder, transparent); }
  pre .heading { color: var(--vscode-descriptionForeground); }`;
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "deleted", "@": "heading" };

export function escaped(text: string): string {
  return text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function ticketLink({ id, url }: Writer["tickets"][number]): string {
  return url && /^https?:\/\//.test(url) ? `<a href="${escaped(url)}">${escaped(id)}</a>` : escaped(id);
}

function article(why: Answer<"why">, commit: Writer): string {
  const lines = commit.lines.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`)).join(", ");
  const deed = why.firstLine === why.lastLine ? `${commit.change} it` : `${commit.change} ${lines}`;
  const home = commit.path !== why.path && `then in ${commit.path}`;
  const facts = escaped(dotted(commit.author, commit.date.slice(0, 10), commit.sha.slice(0, 8), deed, home));
  const hunk = commit.hunk
    .split("\n")
    .map((line) => `<div class="${LINE_CLASSES[line.charAt(0)] ?? ""}">${escaped(line || " ")}</div>`);
  return `<article>
    <h2>${escaped(commit.subject)}</h2>
    <p>${dotted(facts, ...commit.tickets.map(ticketLink))}</p>
    ${commit.body ? `<p class="body">${escaped(commit.body)}</p>` : ""}
    <pre>${hunk.join("")}</pre>
  </article>`;
}

export function whyPage(why: Answer<"why">, nonce: string): string {
  const [isOne, { path, firstLine, lastLine }] = [why.firstLine === why.lastLine, why];
  const title = isOne ? `Why ${path}:${firstLine} is there` : `Why ${path}:${firstLine}–${lastLine} are there`;
  return `<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
    <style nonce="${nonce}">${STYLE}</style>
    <h1>${escaped(title)}</h1>
    ${why.commits.map((commit) => article(why, commit)).join("")}
    <p>${escaped(caveats(why).join(" "))}</p>
    </html>`;
}
