// How the server's answers read in lists and trees.
import type { Answer, Commit, Hit } from "./server/protocol";

type Signals = Answer<"symbol">["signals"];

const KIND_ICONS: Record<string, string> = {
  function: "symbol-function",
  method: "symbol-method",
  class: "symbol-class",
  field: "symbol-field",
  template: "file-code",
  test: "beaker",
  section: "book",
  file: "file",
};

export function kindIcon(kind: string): string {
  return KIND_ICONS[kind] ?? "symbol-snippet";
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** `bugFixRate` as `bug fix rate`. */
export function spelledOut(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Such as `commit count 14 (high)`. What is unknown is left out. */
export function signalTexts(signals: Signals, prefix = ""): string[] {
  return Object.entries(signals)
    .filter(([, { value }]) => value !== null)
    .map(([name, { value, label }]) => {
      const remark = label && label !== "typical" ? ` (${label})` : "";
      return `${prefix}${spelledOut(name)} ${value?.toLocaleString("en")}${remark}`;
    });
}

export function hitSignals(hit: Hit): string[] {
  return [...signalTexts(hit.signals), ...signalTexts(hit.fileSignals, "file's ")];
}

export function commitIcon(commit: Commit): string {
  if (commit.change === "added") return "diff-added";
  return commit.isFix && commit.counted ? "bug" : "git-commit";
}

export function commitFacts(commit: Commit): string {
  const change = commit.change === "edited" ? `+${commit.linesAdded} −${commit.linesDeleted}` : commit.change;
  return dotted(commit.date.slice(0, 10), commit.author, change, !commit.counted && "not counted");
}

/** An answer's blind spots, in whole sentences. */
export function caveats({ notes, pending }: { notes: string[]; pending: string[] }): string[] {
  return pending.length ? [...notes, `Still being indexed: ${pending.join(", ")}.`] : notes;
}
