// Holds the work: changes it one step at a time, keeps it, and grades it.

import type { Problem } from "../../../wasm/js/assay.js";
import { messageOf } from "../components/format";
import { readingOf, withInlineRows } from "./edits";
import { type Grader, hasJudges, problemsIn, type Setup } from "./grader";
import { type Change, History } from "./history";
import { Keeper } from "./keeper";
import type { Store } from "./store";
import { Table, type Totals } from "./table";
import { type Answers, chunksOf, newRow, rowsOf, type Work } from "./work";

/** Which state of the work something is about, and the box whose typing made that state. */
export interface Version {
  number: number;
  typedIn?: string;
}

/** All that the page shows, but for the cases. */
export interface View {
  version: Version;
  title: string;
  suite: string;
  problems: Problem[];
  isShared: boolean;
  undo?: string;
  redo?: string;
  /** Why the work could not be graded, where that is no fault of the suite's. */
  failure?: string;
  keeping: { id?: string; isPending: boolean; failure?: string; copies: number };
  /** `number` changes with each grading. */
  graded?: Totals & { number: number; isCurrent: boolean };
  /** Set where the suite has judges. */
  judges?: { calls: number; models: string[]; isAsking: boolean };
}

export class Session {
  readonly keeper: Keeper;
  /** The answers that this browser has paid for, and this tab's errors. */
  answers: Answers = {};
  isAsking = false;
  work: Work = { draft: "", origin: "", title: "", suite: "", files: {}, chunks: [] };
  problems: Problem[] = [];
  graded?: { table: Table; work: Work; version: Version; totals: Totals; number: number };

  #history = new History();
  #version: Version = { number: 0 };
  #failure?: string;
  #queue: Promise<unknown> = Promise.resolve();
  #gradings = 0;
  #grading = Promise.resolve();

  constructor(
    readonly grader: Grader,
    readonly store: Store,
    readonly onView: (view: View) => void,
  ) {
    this.keeper = new Keeper(store, () => this.publish());
  }

  /** Makes the first work the current one. */
  begin(work: Work): Promise<void> {
    return this.#inTurn(async () => this.#adopt(await this.#compiled(work)));
  }

  /** Makes a change that can be undone. If `edit` throws, nothing changes. */
  change(change: Change, edit: (work: Work) => Work | Promise<Work>): Promise<void> {
    return this.#inTurn(async () => {
      const before = this.work;
      const edited = await edit(before);
      const after = await this.#compiled(edited.draft === before.draft ? { ...edited, isEdited: true } : edited);
      this.#history.add(change, before);
      this.#adopt(after, change.typedIn);
    });
  }

  /** Undoes or redoes. Returns the key of the row that the change was about. */
  step(direction: "undo" | "redo"): Promise<string | undefined> {
    return this.#inTurn(async () => {
      const step = this.#history[direction](this.work);
      if (step) this.#adopt(await this.#compiled(step.work));
      return step?.change.key;
    });
  }

  /** Waits until the table is of the work as it stands. */
  async settled(): Promise<void> {
    await this.#queue;
    let awaited = 0;
    while (awaited !== this.#gradings) {
      awaited = this.#gradings;
      await this.#grading;
    }
  }

  #inTurn<Value>(job: () => Promise<Value>): Promise<Value> {
    const done = this.#queue.then(job);
    this.#queue = done.catch(() => {}); // the caller has the error
    return done;
  }

  /** Compiles the suite, and brings the rows into line with it. The work is kept even if the engine is out of reach. */
  async #compiled(work: Work): Promise<Work> {
    this.problems = [];
    try {
      const description = await this.grader.describe(work).catch((error) => {
        this.problems = problemsIn(error);
        return undefined;
      });
      if (!description) return work;
      const valid = { ...work, validSuite: work.suite };
      if (description.cases && !work.joinedFields) return withInlineRows(valid, description.cases);
      return await this.#readAgain(valid);
    } catch (error) {
      this.#failure = messageOf(error);
      return work;
    }
  }

  async #readAgain(work: Work): Promise<Work> {
    const reading = work.source && readingOf(work.suite);
    if (!work.source || !reading || reading === work.source.reading) return work;
    const source = { ...work.source, reading };
    // Half-typed settings may not fit the file. Its rows then stay as they were.
    const texts = await this.grader.convert(work, source.file).catch(() => undefined);
    return texts ? { ...work, source, chunks: chunksOf(texts.map(newRow)) } : { ...work, source };
  }

  #adopt(work: Work, typedIn?: string) {
    // Merely opening work stores nothing, or a second tab would make the first save a copy.
    if (work.draft === this.work.draft) this.keeper.keepWork(work);
    this.work = work;
    this.#version = { number: this.#version.number + 1, typedIn };
    this.regrade();
  }

  regrade() {
    const number = ++this.#gradings;
    this.#grading = this.#grade(number)
      .catch((error) => {
        this.#failure = messageOf(error);
      })
      .then(() => this.publish());
    this.publish();
  }

  async #grade(number: number) {
    const { work } = this;
    const version = this.#version;
    const isWanted = () => number === this.#gradings;
    const suite = this.problems.length > 0 ? work.validSuite : work.suite;
    if (suite === undefined) {
      this.graded = undefined;
      return;
    }
    const answers = { ...work.sharedAnswers, ...this.answers };
    const setup: Setup = { suite, files: work.files, joinedFields: work.joinedFields };
    const rows = rowsOf(work);
    const grades = await this.grader.grade({ ...setup, answers }, rows, isWanted);
    if (!grades || !isWanted()) return;
    setup.answers = Object.fromEntries((grades.answered ?? []).map((key) => [key, answers[key]]));
    const table = new Table(this.grader, setup, grades, rows);
    this.graded = { table, work, version, totals: table.totals(), number };
    this.#failure = undefined;
  }

  publish() {
    const { work, graded, keeper } = this;
    const open = graded?.table.grades.open ?? [];
    const models = [...new Set(open.map(({ question }) => question.model))];
    const isJudged = graded && hasJudges(graded.table.grades.description);
    this.onView({
      version: this.#version,
      title: work.title,
      suite: work.suite,
      problems: this.problems,
      isShared: work.sharedAnswers !== undefined,
      undo: this.#history.undoLabel,
      redo: this.#history.redoLabel,
      failure: this.#failure,
      keeping: { id: this.store.idOf(work.draft), isPending: keeper.hasPending, failure: keeper.failure, copies: keeper.copies },
      graded: graded && { ...graded.totals, number: graded.number, isCurrent: graded.work === work },
      judges: isJudged ? { calls: open.length, models, isAsking: this.isAsking } : undefined,
    });
  }
}
