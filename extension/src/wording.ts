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

// The few signals that most presets show. Any other is spelled out from its name.
const PHRASES: Record<string, (value: number) => string> = {
  commitCount: (value) => counted(value, "commit"),
  fixCount: (value) => counted(value, "fix", "fixes"),
  bugFixRate: (value) => `${Math.round(value)}% fixes`,
  lines: (value) => counted(value, "line"),
  fanIn: (value) => counted(value, "caller"),
  importers: (value) => counted(value, "importer"),
  testCount: (value) => counted(value, "test"),
};
const UNREMARKABLE = new Set([null, "typical", "low", "healthy", "small", "tested", "unused", "unreached"]);

/** Such as `14 commits (high)`. What is unknown is left out, as is a rate over too few commits. */
function signalTexts(signals: Signals, isOfFile: boolean): string[] {
  return Object.entries(signals)
    .filter(([, { value, label }]) => value !== null && label !== "too few commits to judge")
    .map(([name, reading]) => {
      const key = isOfFile && name === "fanIn" ? "importers" : name;
      const phrase = typeof reading.value === "number" && PHRASES[key]?.(reading.value);
      const remark = UNREMARKABLE.has(reading.label) ? "" : ` (${reading.label})`;
      return `${phrase || `${spelledOut(name)} ${valueText(reading)}`}${remark}`;
    });
}

export function valueText({ value, isEstimate }: Signals[string]): string {
  if (isEstimate) return `about ${value?.toLocaleString("en")}`;
  if (typeof value === "boolean") return value ? "yes" : "no";
  return Array.isArray(value) ? value.join(" ") || "none" : (value?.toLocaleString("en") ?? "unknown");
}

export function hitSignals(hit: Hit): string[] {
  return [
    ...signalTexts(hit.signals, hit.kind === "file"),
    ...signalTexts(hit.fileSignals, true).map((text) => `file: ${text}`),
  ];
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
