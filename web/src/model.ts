// What every page shows, whatever its source. Package internal/results/shown writes these shapes,
// and its tests keep the two in step.
//
// A member that is empty, false or unknown is left out, unless it is declared without "?".
// Whatever a user wrote travels as text, so 12345678901234567891 and 1.10 stay as written.
// Any string may be hostile, the names of checks, groups and labels among them.

/** "error" could not be decided, "skipped" did not apply, and "measured" has a score but decides nothing. */
export type Status = "pass" | "fail" | "error" | "skipped" | "measured";

// One case, whole.

/** "call" is a tool call, "result" what a tool returned, "field" a named input, and "other" any other text. */
export type PartKind = "text" | "refusal" | "reasoning" | "call" | "result" | "field" | "other";

export interface Part {
  /** What a mark calls it. It is unique among an attempt's input and reply, and means nothing more. */
  id: string;
  kind: PartKind;
  /** The tool of a call or a result, or the name of a field. */
  name?: string;
  /** For a call, its arguments as the model wrote them. */
  text: string;
}

export interface Message {
  /** Usually system, user, assistant or tool. Named inputs are in a message whose role is "inputs". */
  role: string;
  parts: Part[];
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cached_tokens?: number;
}

/** All that the model produced. */
export interface Reply {
  /** Usually one. An agent's has its steps, with the results of its tools. */
  messages: Message[];
  /** The id of the part that is the answer, which is what expected values are compared with. */
  answer: string;
  /** The passages that were retrieved for it. */
  contexts?: string[];
  finish_reason?: string;
  usage?: Usage;
  latency_ms?: number;
  cost?: number;
}

/** Text that made a check fail: `part.text.slice(start, end)`, so in UTF-16 units. It may be empty. */
export interface Mark {
  /** The id of a part, in the input or in the reply. */
  part: string;
  /** Set where the range is of the part's `name`, and not of its `text`. */
  in_name?: boolean;
  start: number;
  end: number;
}

/** A judge's verdict on one rule or question. */
export interface Finding {
  criterion: string;
  verdict: string;
  explanation: string;
}

/** What one check made of a case. */
export interface Verdict {
  check: string;
  status: Status;
  /** Why, for any status. For an error it is the cause. */
  reason?: string;
  score?: number;
  /** The option or the label that the check read. */
  label?: string;
  findings?: Finding[];
  /** The values, pattern or tool calls that the check wanted. */
  expected?: string[];
  /** What the reply must not say. Only a page for the suite's own author has these. */
  forbidden?: string[];
  /** Set in place of `forbidden` on a page that may be shared. The marks still show what was found. */
  withheld?: boolean;
  marks?: Mark[];
  /** Set on a verdict that combines several attempts: the one, from 1, that its reason and marks are about. */
  attempt?: number;
}

/** One try at a case. */
export interface Attempt {
  /** What a stored attempt's row calls it. */
  name?: string;
  status: Status;
  /** It passed only thanks to the suite's case_gate, or to its rule for combining attempts. */
  relaxed?: boolean;
  /** A limit or a filter ended the reply, which fails the case whatever its verdicts. */
  cut_off?: boolean;
  /** Why it could not be graded at all, without the position. */
  error?: string;
  /** What the model was given. An attempt that has none shares its case's. */
  input?: Message[];
  /** Absent where there was no reply, or it is not at hand. */
  reply?: Reply;
  /** In the suite's order. */
  verdicts: Verdict[];
}

export interface Field {
  name: string;
  text: string;
}

/** A case with one attempt is that attempt. One with several has `attempts`, and no `reply` of its own. */
export interface Case extends Attempt {
  /** Finds the case in its source, as ids may repeat. */
  key: string;
  id: string;
  group?: string;
  variant?: string;
  /** FILE:LINE. */
  where?: string;
  /** Says why the case's texts are missing, as when its data file has changed. */
  note?: string;
  attempts?: Attempt[];
  /** The row's other values, by name. */
  fields?: Field[];
}

// A table of cases.

export interface Cell {
  check: string;
  status: Status;
  score?: number;
  label?: string;
}

export interface Row {
  key: string;
  id: string;
  group?: string;
  variant?: string;
  status: Status;
  relaxed?: boolean;
  /** The start of the user's last words, of the reply, and of the first reason that the case did not pass. */
  input?: string;
  reply?: string;
  reason?: string;
  /** In the suite's order. A case that could not be graded has none. */
  cells: Cell[];
}

/** "unpassed" is a failure or an error. "relaxed" is a kind of pass, and "pass" includes it. */
export type VerdictFilter = Status | "unpassed" | "relaxed";

/**
 * Which cases to list. A case must meet every filter that is set, and an empty one is not set.
 * Each member is the URL parameter of the same name, in the address bar and over HTTP.
 */
export interface Query {
  /**
   * Text to find, as one phrase and whatever its letter case, in the id, group, variant, error, any part
   * of any attempt, a context, a field, an expected value, a reason or a finding.
   */
  search?: string;
  /** A check's name. With no `verdict` and no `cause`, it lists the cases where that check failed or had an error. */
  check?: string;
  /**
   * With `check`, it is that check's verdict, whatever became of the case: "fail" includes cases that also
   * had an error, so that the list is as long as the check's count. Without, it is the case's own status.
   */
  verdict?: VerdictFilter;
  /** The whole text of a cause: the case's `error`, or the reason of a verdict that is an error (of `check`, if set). */
  cause?: string;
  group?: string;
  variant?: string;
  /** The check to sort by, lowest score first. Cases with no score come last, and ties keep the source's order. */
  sort?: string;
  /** Puts the highest score first. */
  order?: "desc";
}

/** The members of a query. Beside them, HTTP has `offset` and `limit`, and the address bar has `case`, the open case's key. */
export const queryParameters = ["search", "check", "verdict", "cause", "group", "variant", "sort", "order"] as const;

export interface Page {
  rows: Row[];
  /** How many of the source's cases match. */
  total: number;
  /** How many of the run's cases the source lacks, and so could not search. */
  lacking?: number;
  /** Answers the HTTP parameter `place_of`, a key, if the list has that case. */
  place?: number;
}

// A run. Summary and what it holds are summary.json; see engine/summary.go for each member.

export type State = "passed" | "relaxed" | "measured" | "failed" | "error";

export interface Metrics {
  scored: number;
  unscored: number;
  mean: number | null;
  stderr: number | null;
  corpus?: number;
  accuracy?: number;
  macro_f1?: number;
  precision?: Record<string, number>;
  recall?: Record<string, number>;
  f1?: Record<string, number>;
  /** By the expected label, and then by the given one. */
  confusion?: Record<string, Record<string, number>>;
}

/** There is no rate where `measured` or `unmeasured` is set, or where passed, failed and errors are all 0. */
export interface Counts {
  passed: number;
  failed: number;
  errors: number;
  skipped?: number;
  measured?: number;
  unmeasured?: boolean;
  pass_rate: number;
  interval: [number, number];
  metrics?: Metrics;
}

export interface Group extends Counts {
  cases: number;
  checks: Record<string, Counts>;
}

export interface MetricGate {
  min?: number;
  max?: number;
  value: number | null;
  passed: boolean;
  problem?: string;
}

export interface Percentiles {
  p50: number;
  p95: number;
}

/** What a whole run and each of its variants both have. */
export interface Outcome extends Group {
  state: State;
  cut_off: number;
  empty: number;
  unapplied?: string[];
  gates?: Record<string, MetricGate>;
  groups?: Record<string, Group>;
  pass_at_k?: Record<string, number>;
  pass_hat_k?: Record<string, number>;
  usage?: Usage | null;
  cost?: number | null;
  latency_ms?: Percentiles | null;
}

export interface Difference {
  pairs: number;
  difference: number;
  interval: [number, number];
  p_value: number;
  significant: boolean;
  checks?: Record<string, Difference>;
}

export interface Variant extends Outcome {
  best?: boolean;
  against_best?: Difference;
}

export interface Work {
  replies: number;
  answers: number;
  input_tokens: number;
  output_tokens: number;
  user_turns?: number;
  cost?: number;
}

export interface Summary extends Outcome {
  format: number;
  partial?: boolean;
  attempts?: [number, number];
  variants?: Record<string, Variant>;
  spent?: Work;
  reused?: Work;
}

/** One reason for errors. */
export interface Cause {
  /** Absent where the case could not be graded at all. */
  check?: string;
  text: string;
  count: number;
}

/** How a check's scores are spread: counts[i] lie from `from + i * step`, up to but not at the next. */
export interface Spread {
  check: string;
  from: number;
  step: number;
  counts: number[];
}

export interface Overview {
  /** The suite's name. */
  title: string;
  /** What follows the state, as in "1 of 2 cases passed". */
  headline: string;
  /** What was wrong with the run as a whole. */
  fault?: string;
  summary: Summary;
  /** The checks' names in the suite's order, which the keys of an object do not keep. */
  checks: string[];
  /** The field that the groups are values of. */
  group_by?: string;
  /** The suite's gate on the pass rate. */
  min_pass_rate?: number;
  /** The commonest first. */
  causes?: Cause[];
  /** How many errors have a cause that is not listed. */
  other_errors?: number;
  spreads?: Spread[];
}

/** What a page adapts its cases to: a file, a folder, the API, live traffic or WebAssembly. A failure rejects with an Error to show. */
export interface CaseSource {
  page(query: Query, offset: number, limit: number, signal?: AbortSignal): Promise<Page>;
  /** Gives the offset of a case in a list, or undefined where the list lacks it. */
  place(query: Query, key: string, signal?: AbortSignal): Promise<number | undefined>;
  /** Gives undefined where the source has no such case. */
  case(key: string, signal?: AbortSignal): Promise<Case | undefined>;
}
