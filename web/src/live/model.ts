// What the gateway tells its page. gateway/page.go writes these.

import type { Row } from "../model";

/** A check of the present suite, with its verdicts on the calls that began under that suite. */
export interface LiveCheck {
  name: string;
  stage: string;
  action: string;
  passed: number;
  failed: number;
  errors: number;
  skipped: number;
}

export interface LiveState {
  /** The suite's hash. */
  suite: string;
  recorded: boolean;
  /** Every call since the process started, by what became of it. */
  outcomes?: Record<string, number>;
  checks: LiveCheck[];
  /** Set from a reload that failed until one succeeds. */
  failed_reload?: { time: string; error: string };
  /** Says which of the log and the record are not being written. */
  trouble?: string;
}

/** Its group is the call's outcome. */
export interface LiveRow extends Row {
  time: string;
  api: string;
  http_status: number;
  duration_ms: number;
}
