// Two runs, case by case. Package internal/results/paired writes these shapes.

import type { CaseSource, Row, State } from "./model";

/** What became of a case from run A to run B, in the order in which cases are listed. */
export const changeKinds = ["regressed", "new_failure", "undecided", "other_input", "removed", "improved", "added", "unchanged"] as const;

export type ChangeKind = (typeof changeKinds)[number];

export interface ScoreChange {
  pairs: number;
  mean_a: number;
  mean_b: number;
  difference: number;
  interval: [number, number] | null;
  higher: number;
  lower: number;
}

/** Over the cases that both runs decided. */
export interface Change {
  /** Absent for whole cases. */
  check?: string;
  pairs: number;
  pass_rate_a: number;
  pass_rate_b: number;
  difference: number;
  interval: [number, number];
  p_value: number;
  regressed: number;
  improved: number;
  scores?: ScoreChange;
}

export interface ComparisonOverview {
  /** What `assay compare` says, and why. */
  state: State;
  reason: string;
  /** Each check's, and last that of whole cases. */
  changes: Change[];
  /** How many cases are of each kind. */
  kinds: Partial<Record<ChangeKind, number>>;
  /** What else changed, or could not be compared. */
  notes: string[];
}

/** B's row, or A's for a case that B lacks. Its key is "KEY IN A:KEY IN B", of which one may be empty. */
export interface PairedRow extends Row {
  change: ChangeKind;
  /** Absent for a case that A lacks. */
  a?: Row;
}

/** Lists PairedRows of one kind, or with "" of all. A search reads both runs, and the other filters the one whose row it is. */
export type PairedSource = (change: string) => CaseSource;
