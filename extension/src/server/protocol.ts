import type { Operations } from "./operations";

export type OperationName = keyof Operations;
/** `root` picks the workspace folder. In a result, paths are relative to it. */
export type Asked<Name extends OperationName> = Operations[Name]["parameters"] & { root?: string | undefined };
export type Answer<Name extends OperationName> = Operations[Name]["result"] & { root: string };

export type CodeSymbol = NonNullable<Answer<"history">["symbol"]>;
export type Commit = Answer<"history">["commits"][number];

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
