import type { Operations } from "./operations";

export type OperationName = keyof Operations;
/** `root` picks the workspace folder. In a result, paths are relative to it. */
export type Asked<Name extends OperationName> = Operations[Name]["parameters"] & { root?: string | undefined };
export type Answer<Name extends OperationName> = Operations[Name]["result"] & { root: string };

export type CodeSymbol = NonNullable<Answer<"history">["symbol"]>;
export type Commit = Answer<"history">["commits"][number];

export type Picture = Answer<"call_picture">;
export type Hit = Answer<"search">["results"][number];

/** The request `dossier/symbolAround`. `path` is null for a buffer that is not indexed. */
export interface Around {
  root: string;
  path: string | null;
  symbol: CodeSymbol | null;
  /** The line is part of code that has not been saved. */
  isNew: boolean | null;
}

/** An entry of the request `dossier/riskMarks`. */
export interface RiskMark {
  range: { line: number };
  level: "medium" | "high";
  sign: string;
  reasons: string[];
  remedies: string[];
}

/** An entry of the request `dossier/operations`. */
export interface OperationEntry {
  name: string;
  command: string;
  summary: string;
  parameters: { name: string; required: boolean; description?: string }[];
}

/** What lenses, hovers and tree items pass to a command. */
export interface Subject {
  symbol: string;
  root: string;
}

/** The notification `dossier/progress`. */
export interface Progress {
  root: string;
  stage: string;
  activity: string;
  done: number;
  total: number;
  hasEnded: boolean;
}
