// The work as it was last graded: its rows for the table, its whole cases, and its totals.

import type { Result, Verdict as ResultVerdict } from "../../../wasm/js/assay.js";
import { own } from "../components/format";
import { find, placeIn, rowOf } from "../memory";
import type { Case, Cause, Page, Query, Row as ShownRow, Status, Summary } from "../model";
import { brokenBy, fieldsOf, markOf, stringsIn } from "./fields";
import type { Grader, Grades, Setup } from "./grader";
import { linesOf, type Row } from "./work";

/** A row of the table, with the user's mark. */
export interface MarkedRow extends ShownRow {
  mark?: boolean;
  /** The verdict of the suite, or of a judge, is the opposite of the mark. */
  isDisputed: boolean;
  /** The checks whose judges have not been asked about it. */
  unasked: string[];
}

export interface Agreement {
  /** A judge's check. Without one, it is the whole suite's. */
  check?: string;
  marks: number;
  agreed: number;
  wronglyPassed: number;
  wronglyFailed: number;
}

export interface Totals {
  checks: string[];
  summary?: Summary;
  fault?: string;
  causes: Cause[];
  cases: number;
  passed: number;
  measured: number;
  /** How many cases could not be read. */
  unread: number;
  awaitsJudges: boolean;
  agreements: Agreement[];
}

/** The value of the marks filter for cases that the suite or any judge got wrong. Any other is "check:NAME". */
export const anyDispute = "against";

const maxCauses = 20;
const notAsked = ["no judge was asked", "no embedding model was asked"];

function statusOf({ passed, measured, skipped }: ResultVerdict): Status {
  if (passed !== null) return passed ? "pass" : "fail";
  if (measured) return "measured";
  return skipped ? "skipped" : "error";
}

/** Has what filters and searches read of a case. Its texts are laid out only once it is in sight. */
class Outline implements Case {
  key: string;
  id: string;
  group?: string;
  variant?: string;
  status: Status;
  relaxed?: boolean;
  error?: string;
  verdicts: Case["verdicts"];
  mark?: boolean;

  constructor(
    readonly row: Row,
    result: Result & Pick<Case, "group" | "variant">,
    checks: string[],
  ) {
    this.key = row.key;
    this.id = result.id;
    this.group = result.group;
    this.variant = result.variant;
    this.status = statusOf(result);
    this.relaxed = result.relaxed;
    this.error = brokenBy(row.text) ?? result.error?.replace(/^cases\.jsonl:\d+: /, "");
    this.mark = markOf(row.text);
    this.verdicts = [];
    for (const check of checks) {
      const verdict = own(result.checks, check);
      if (!verdict) continue;
      const { score, label, findings, rationale, error } = verdict;
      this.verdicts.push({ check, status: statusOf(verdict), reason: error ?? rationale, score, label, findings });
    }
  }

  get fields() {
    return stringsIn(fieldsOf(this.row.text)).map(([, text]) => ({ name: "", text }));
  }

  get unasked(): string[] {
    return this.verdicts.filter(({ reason = "" }) => notAsked.includes(reason)).map(({ check }) => check);
  }

  /** Returns a check's status, or without one the case's. */
  statusBy(check: string | undefined): Status | undefined {
    return check === undefined ? this.status : this.verdicts.find((verdict) => verdict.check === check)?.status;
  }

  isDisputedBy(check: string | undefined): boolean {
    return this.mark !== undefined && this.statusBy(check) === (this.mark ? "fail" : "pass");
  }
}

export class Table {
  #outlines: Outline[];
  #byKey?: Map<string, Outline>;
  /** A table asks for one list many times as it scrolls. */
  #lastList?: { name: string; cases: Case[] };
  /** Those whom marks are compared with: the suite, as undefined, and each judge. */
  #graders: (string | undefined)[];
  #checks: string[];

  constructor(
    readonly grader: Grader,
    readonly setup: Setup,
    readonly grades: Grades,
    rows: Row[],
  ) {
    const { checks } = grades.description;
    this.#checks = checks.map(({ name }) => name);
    this.#graders = [undefined, ...checks.filter(({ judge }) => judge).map(({ name }) => name)];
    const results = linesOf(grades.results);
    // A fault that stops the file leaves its last rows with no result. They are still listed, to be edited or removed.
    const ungraded = (i: number) => ({ id: String(i + 1), passed: null, error: grades.fault });
    this.#outlines = rows.map((row, i) => new Outline(row, results[i] ? JSON.parse(results[i]) : ungraded(i), this.#checks));
  }

  #find(key: string): Outline | undefined {
    this.#byKey ??= new Map(this.#outlines.map((outline) => [outline.key, outline]));
    return this.#byKey.get(key);
  }

  row(key: string): Row | undefined {
    return this.#find(key)?.row;
  }

  async cases(keys: string[]): Promise<Case[]> {
    const outlines = keys.flatMap((key) => this.#find(key) ?? []);
    const rows = outlines.map(({ row }) => row);
    const alone = await this.grader.show(this.setup, rows);
    // Only the whole file shows a row's number, and that its id is another's.
    return outlines.map(({ key, id, group, variant, status, error }, i) => {
      const whole = { ...alone[i], key, id, group, variant };
      return error ? { ...whole, status, error, verdicts: [] } : whole;
    });
  }

  async page(query: Query, marks: string, offset: number, limit: number): Promise<Page> {
    const listed = this.#list(query, marks);
    const whole = await this.cases(listed.slice(offset, offset + limit).map(({ key }) => key));
    const rows = whole.map((one): MarkedRow => {
      const outline = this.#find(one.key) as Outline;
      const isDisputed = this.#graders.some((check) => outline.isDisputedBy(check));
      return { ...rowOf(one), mark: outline.mark, isDisputed, unasked: outline.unasked };
    });
    return { rows, total: listed.length };
  }

  place(query: Query, marks: string, key: string): number | undefined {
    return placeIn(this.#list(query, marks), key);
  }

  /** Returns the key of the row that would take one's place in the list that was last shown. */
  neighbour(key: string): string | undefined {
    const listed = this.#lastList?.cases ?? this.#outlines;
    const at = listed.findIndex((one) => one.key === key);
    return (listed[at + 1] ?? listed[at - 1])?.key;
  }

  #list(query: Query, marks: string): Case[] {
    const name = JSON.stringify([query, marks]);
    if (this.#lastList?.name !== name) {
      const graders = this.#graders.filter((check) => marks === anyDispute || marks === `check:${check}`);
      const isListed = (outline: Outline) => !marks || graders.some((check) => outline.isDisputedBy(check));
      this.#lastList = { name, cases: find(this.#outlines.filter(isListed), query) };
    }
    return this.#lastList.cases;
  }

  totals(): Totals {
    const outlines = this.#outlines;
    const { summary, fault } = this.grades;
    const marked = outlines.filter(({ mark }) => mark !== undefined);
    const agreements = this.#graders.map((check) => ({
      check,
      marks: marked.length,
      agreed: marked.filter((outline) => outline.statusBy(check) === (outline.mark ? "pass" : "fail")).length,
      wronglyPassed: marked.filter((outline) => !outline.mark && outline.isDisputedBy(check)).length,
      wronglyFailed: marked.filter((outline) => outline.mark && outline.isDisputedBy(check)).length,
    }));
    return {
      checks: this.#checks,
      summary,
      fault: fault ?? summary?.unapplied?.map((name) => `The check ${name} applies to no case.`).join(" "),
      causes: this.#causes(),
      cases: outlines.length,
      passed: outlines.filter(({ status }) => status === "pass").length,
      measured: outlines.filter(({ status }) => status === "measured").length,
      unread: outlines.filter(({ error }) => error).length,
      awaitsJudges: outlines.some((outline) => outline.status === "error" && outline.unasked.length > 0),
      agreements: marked.length > 0 ? agreements : [],
    };
  }

  #causes(): Cause[] {
    const causes = new Map<string, Cause>();
    const add = (check: string | undefined, text: string) => {
      const key = `${check}\n${text}`;
      const cause = causes.get(key) ?? { check, text, count: 0 };
      cause.count++;
      causes.set(key, cause);
    };
    for (const { error, verdicts } of this.#outlines) {
      if (error) add(undefined, error);
      for (const { check, status, reason = "" } of verdicts) {
        if (status === "error") add(check, reason);
      }
    }
    return [...causes.values()].sort((a, b) => b.count - a.count).slice(0, maxCauses);
  }
}
