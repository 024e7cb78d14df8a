// The playground's jobs, made of the engine's operations. Each compiles its own suite and frees it,
// so that jobs can overlap, and none is upset by a local binary that was started again.

import { AssayError, type Check, type Problem, type Question } from "../../../wasm/js/assay.js";
import { messageOf } from "../components/format";
import type { Case, Summary } from "../model";
import type { Engine } from "./engine";
import { type Answers, linesOf, type Row } from "./work";

export interface Description {
  checks: Check[];
  expectations: string[];
  cases?: string[];
}

/** A suite, with all that it is graded with. */
export interface Setup {
  suite: string;
  files: Record<string, string>;
  joinedFields?: string[];
  answers?: Answers;
}

export interface OpenQuestion {
  key: string;
  question: Question;
}

export interface Grades {
  description: Description;
  /** A result line for each row. */
  results: string;
  summary?: Summary;
  /** Why there is no summary. */
  fault?: string;
  /** The keys of the answers that were used, and the first questions that have none. */
  answered?: string[];
  open?: OpenQuestion[];
}

export interface ReplayedEvent {
  part: string;
  call?: number;
  text: string;
}

/** internal/run/abi/replay.go says what each member means. */
export interface Replay {
  sent?: { role: string; content: string }[];
  events: ReplayedEvent[];
  steps: { released: number; got?: ReplayedEvent[] }[];
  outcome: string;
  stage?: string;
  check?: string;
  reason?: string;
  instead?: string;
  holders?: string[];
}

export interface Grader {
  describe(setup: Setup): Promise<Description>;
  /** Gives nothing if the job is no longer wanted. */
  grade(setup: Setup, rows: Row[], isWanted: () => boolean): Promise<Grades | undefined>;
  /** Gives each row as a whole case. */
  show(setup: Setup, rows: Row[]): Promise<Case[]>;
  replay(setup: Setup, row: Row): Promise<Replay>;
  /** Reads a file of cases as the command would, and gives its rows as JSON. */
  convert(setup: Setup, file: File): Promise<string[]>;
}

/** Returns the mistakes in a suite that an error lists, and throws any other error. */
export function problemsIn(error: unknown): Problem[] {
  if (error instanceof AssayError && error.problems.length > 0) return error.problems;
  throw error;
}

/** About as much as the engine is given at once. */
const pieceSize = 256 << 10;
/** How long the module grades before it looks for a newer edit. */
const sliceMilliseconds = 30;

function* piecesOf(rows: Row[]): Generator<string> {
  let piece = "";
  for (const row of rows) {
    piece += `${row.text}\n`;
    if (piece.length < pieceSize) continue;
    yield piece;
    piece = "";
  }
  if (piece) yield piece;
}

export function graderOn(engine: Engine): Grader {
  const json = async (operation: string, handle: number, input?: string) => JSON.parse((await engine(operation, handle, input)).output);

  /** Lends the handle that an operation makes. */
  async function borrow<Value>(making: ReturnType<Engine>, use: (handle: number, output: string) => Promise<Value>): Promise<Value> {
    const { handle, output } = await making;
    try {
      return await use(handle, output);
    } finally {
      await engine("free", handle);
    }
  }

  function withSuite<Value>(setup: Setup, use: (suite: number, description: Description) => Promise<Value>): Promise<Value> {
    const source = { source: setup.suite, files: setup.files, converted: { joined_fields: setup.joinedFields ?? [] } };
    return borrow(engine("compile", 0, JSON.stringify(source)), async (suite, output) => {
      const description: Description = JSON.parse(output);
      if (setup.answers && hasJudges(description)) await engine("recall", suite, JSON.stringify(setup.answers));
      return use(suite, description);
    });
  }

  async function gradeFile(file: number, rows: Row[], isWanted: () => boolean) {
    let results = "";
    let due = performance.now() + sliceMilliseconds;
    try {
      for (const piece of piecesOf(rows)) {
        results += (await engine("feed", file, piece)).output;
        if (performance.now() < due) continue;
        await new Promise((resume) => setTimeout(resume));
        if (!isWanted()) return;
        due = performance.now() + sliceMilliseconds;
      }
      results += (await engine("end", file)).output;
      return { results, summary: await json("summary", file) };
    } catch (error) {
      if (error instanceof AssayError) return { results, fault: messageOf(error) };
      throw error;
    }
  }

  return {
    describe: (setup) => withSuite(setup, async (_, description) => description),

    grade: (setup, rows, isWanted) =>
      withSuite(setup, async (suite, description) => {
        const opening = engine("open_file", suite, JSON.stringify({ name: "cases.jsonl", each_row: true }));
        const graded = await borrow(opening, (file) => gradeFile(file, rows, isWanted));
        const asked = setup.answers && hasJudges(description) ? await json("asked", suite) : {};
        return graded && { description, ...graded, ...asked };
      }),

    show: (setup, rows) =>
      withSuite(setup, async (suite) => {
        const cases: Case[] = [];
        for (const piece of piecesOf(rows)) {
          for (const line of linesOf((await engine("show", suite, piece)).output)) cases.push(JSON.parse(line));
        }
        return cases;
      }),

    replay: (setup, row) => withSuite(setup, (suite) => json("replay", suite, row.text)),

    // The suite's `read` applies here, so it is compiled as it is written.
    convert: ({ suite, files }, content) =>
      borrow(engine("compile", 0, JSON.stringify({ source: suite, files })), (compiled) =>
        borrow(engine("open_file", compiled, JSON.stringify({ name: content.name, convert: true })), async (file) => {
          const bytes = new Uint8Array(await content.arrayBuffer());
          const outputs = [];
          for (let at = 0; at < bytes.length; at += pieceSize) outputs.push(await engine("feed", file, bytes.slice(at, at + pieceSize)));
          outputs.push(await engine("end", file));
          return outputs.flatMap(({ output }) => linesOf(output));
        }),
      ),
  };
}

export function hasJudges(description: Description): boolean {
  return description.checks.some((check) => check.judge);
}

/** Grades as they were recorded, with each row's whole case on a line. */
export type Recording = Grades & { cases: string };

/** Stands in for the engine in a file that has none. Its rows are the first to be made, so a row's key is its place. */
export function recordedGrader(recording: Recording): Grader {
  const cases = linesOf(recording.cases);
  const refuse = () => Promise.reject(new Error("This file cannot grade. Open it in assay playground to do that."));
  return {
    describe: async () => recording.description,
    grade: async () => recording,
    show: async (_, rows) => rows.map((row) => JSON.parse(cases[Number(row.key)])),
    replay: refuse,
    convert: refuse,
  };
}
