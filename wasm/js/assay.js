/**
 * assay's engine, for browsers, workers and Node.
 *
 * @typedef {{ start: number, end: number, part?: string }} Span A half-open range of UTF-8 bytes.
 * @typedef {{ criterion: string, verdict: string, explanation: string }} Finding
 * @typedef {{ passed: boolean | null, measured?: true, score?: number, label?: string, expected?: string, bleu_counts?: number[],
 *   chrf_counts?: number[], rationale?: string, error?: string, skipped?: string, excluded?: true, spans?: Span[], findings?: Finding[] }} Verdict
 * @typedef {{ id: string, passed: boolean | null, measured?: true, relaxed?: true, error?: string, skipped?: string, checks?: Record<string, Verdict> }} Result
 * @typedef {{ scored: number, unscored: number, mean: number | null, stderr: number | null, corpus?: number, accuracy?: number,
 *   macro_f1?: number, precision?: Record<string, number>, recall?: Record<string, number>, f1?: Record<string, number>,
 *   confusion?: Record<string, Record<string, number>> }} Metrics
 * @typedef {{ min?: number, max?: number, value: number | null, passed: boolean, problem?: string }} MetricGate
 * @typedef {{ passed: number, failed: number, errors: number, skipped?: number, measured?: number, unmeasured?: true, pass_rate: number,
 *   interval: [number, number], metrics?: Metrics }} Counts
 * @typedef {Counts & { format: number, state: "passed" | "relaxed" | "measured" | "failed" | "error", cases: number,
 *   checks: Record<string, Counts>, unapplied?: string[], gates?: Record<string, MetricGate> }} Summary
 * @typedef {{ file: string, line: number, column: number, path: string, code: string, message: string, hint: string }} Problem
 * @typedef {{ values?: string[], expectation?: string, hidden?: true, by_case?: Record<string, Expected> }} Expected
 *   The suite's values, or the key of each case's own. For cases' own checks, `by_case` has one for each id.
 * @typedef {{ name: string, judge: boolean, model?: string, holds: boolean, expected?: Expected }} Check
 * @typedef {{ check: string, kind?: undefined, model: string, system: string, prompt: string, schema: object }} JudgeQuestion
 * @typedef {{ check: string, kind: "embeddings", model: string, texts: string[] }} EmbeddingsQuestion Its answer is a JSON list of vectors.
 * @typedef {JudgeQuestion | EmbeddingsQuestion} Question
 * @typedef {Record<string, { text?: string, error?: string }>} Answers By each question's `check`.
 * @typedef {(question: JudgeQuestion) => string | Promise<string>} Judge Returns the text of the model's answer.
 * @typedef {(texts: string[], model: string) => ArrayLike<number>[] | Promise<ArrayLike<number>[]>} Embed Returns a vector for each text.
 * @typedef {{ state: "open" | "released" | "blocked" | "undecided", text: string, held_bytes: number, check?: string, reason?: string }} Step
 * @typedef {object | string} Case A row of a case file: an object, or its JSON text.
 * @typedef {{ name?: string, files?: Record<string, string>, gateway?: boolean }} CompileOptions
 */

const ABI_VERSION = 1;
const MAX_INPUT_BYTES = 128 << 20;
const PIECE_BYTES = 1 << 18;
const MEMBER_HEAD_BYTES = 12;
const ENDED = "it has ended, and takes nothing more";
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** What the engine refuses. For a bad suite, `problems` has each mistake with its position. */
export class AssayError extends Error {
  name = "AssayError";

  /**
   * @param {string} message
   * @param {Problem[]} [problems]
   */
  constructor(message, problems = []) {
    super(message);
    this.problems = problems;
  }
}

/**
 * Starts an engine. The module is the package's own, unless its URL, bytes or compiled form is given.
 * @param {string | URL | BufferSource | WebAssembly.Module} [module]
 * @returns {Promise<Assay>}
 */
export async function load(module = new URL("assay.wasm", import.meta.url)) {
  const instance = new Instance();
  instance.start(await WebAssembly.instantiate(await compileModule(module), instance.imports()));
  return new Assay(instance);
}

/**
 * @param {string | URL | BufferSource | WebAssembly.Module} module
 * @returns {Promise<WebAssembly.Module>}
 */
async function compileModule(module) {
  if (module instanceof WebAssembly.Module) return module;
  if (typeof module !== "string" && !(module instanceof URL)) return WebAssembly.compile(module);
  // An import of node:fs would break bundlers that build for browsers.
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (files && !/^(https?|data|blob):/.test(String(module))) return WebAssembly.compile(new Uint8Array(await files.readFile(module)));
  const response = await fetch(module);
  if (!response.ok) throw new AssayError(`cannot fetch ${module}: HTTP ${response.status}`);
  if (response.headers.get("content-type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** One instance of the module, and the moving of bytes in and out of it. */
class Instance {
  /** @type {Record<string, (a?: number, b?: number) => number>} */
  #functions = {};
  #memory = new WebAssembly.Memory({ initial: 0 });
  #view = new Uint8Array();
  /** @type {unknown} */
  #trap;
  /** The status of the last operation: a new handle, or 0. */
  status = 0;
  unreachable = new FinalizationRegistry((/** @type {number} */ handle) => this.#trap ?? this.call("free", handle));

  /** @returns {WebAssembly.Imports} */
  imports() {
    const badDescriptor = 8;
    /** @type {Record<string, (...args: number[]) => number>} */
    const wasi = {
      args_sizes_get: () => 0,
      environ_sizes_get: () => 0,
      sched_yield: () => 0,
      poll_oneoff: () => 0,
      // Only Go's collector reads the clock.
      clock_time_get: (_clock, _precision, at) => {
        new DataView(this.#memory.buffer).setBigUint64(at >>> 0, BigInt(Math.ceil(performance.now() * 1e6) + 1), true);
        return 0;
      },
      random_get: (at, size) => {
        this.#bytes(at, size).set(crypto.getRandomValues(new Uint8Array(size)));
        return 0;
      },
      proc_exit: (code) => {
        throw new Error(`exit code ${code}`);
      },
    };
    return { wasi_snapshot_preview1: new Proxy(wasi, { get: (known, name) => known[String(name)] ?? (() => badDescriptor) }) };
  }

  /** @param {WebAssembly.Instance} instance */
  start({ exports }) {
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    for (const [name, value] of Object.entries(exports)) this.#functions[name.replace("assay_", "")] = /** @type {() => number} */ (value);
    this.#functions._initialize?.();
    if (this.#functions.version?.() !== ABI_VERSION)
      throw new AssayError(`the module does not speak version ${ABI_VERSION} of assay's ABI`);
  }

  get memoryBytes() {
    return this.#memory.buffer.byteLength;
  }

  /**
   * @param {number} at
   * @param {number} size
   */
  #bytes(at, size) {
    // Growing the memory empties every view of it.
    if (this.#view.length === 0) this.#view = new Uint8Array(this.#memory.buffer);
    return this.#view.subarray(at >>> 0, (at >>> 0) + size);
  }

  /**
   * @param {(a?: number, b?: number) => number} exported
   * @param {number} a
   * @param {number} [b]
   */
  #guarded(exported, a, b) {
    try {
      if (!this.#trap) return exported(a, b);
    } catch (error) {
      this.#trap = error;
    }
    throw new AssayError(`the engine has stopped (${this.#trap}), perhaps for lack of memory; call load() again`);
  }

  /**
   * Returns the input buffer, with room for this many bytes or else for as many as the engine takes.
   * @param {number} size
   */
  input(size) {
    const room = Math.min(size, MAX_INPUT_BYTES);
    return this.#bytes(this.#guarded(this.#functions.input, room), room);
  }

  /**
   * Runs an operation on what is in the input buffer. The output is valid until the next call.
   * @param {string} operation
   * @param {number} handle
   * @param {number} size
   */
  run(operation, handle, size) {
    this.status = this.#guarded(this.#functions[operation], handle, size);
    const output = this.#bytes(this.#functions.output(), this.#functions.output_size());
    if (this.status >= 0) return output;
    const { error, problems } = parse(output);
    throw new AssayError(error, problems);
  }

  /**
   * @param {string} operation
   * @param {number} handle
   * @param {string | Uint8Array} [input]
   */
  call(operation, handle, input = "") {
    if (typeof input === "string") {
      const { read, written } = encoder.encodeInto(input, this.input(3 * input.length));
      if (read === input.length) return this.run(operation, handle, written);
    } else if (input.length <= MAX_INPUT_BYTES) {
      this.input(input.length).set(input);
      return this.run(operation, handle, input.length);
    }
    throw new AssayError(`the input is larger than the limit of ${MAX_INPUT_BYTES >> 20} MiB`);
  }
}

/** @param {Uint8Array} json */
function parse(json) {
  return JSON.parse(decoder.decode(json));
}

/** @param {Case} aCase */
function asText(aCase) {
  return typeof aCase === "string" ? aCase : (JSON.stringify(aCase) ?? "null");
}

/** A running engine, from `load`. */
export class Assay {
  #instance;

  /** @param {Instance} instance */
  constructor(instance) {
    this.#instance = instance;
  }

  /** How much memory the engine holds. */
  get memoryBytes() {
    return this.#instance.memoryBytes;
  }

  /**
   * Compiles a suite, written in YAML or JSON. It throws an `AssayError` on a bad one.
   * @param {string} source
   * @param {CompileOptions} [options] `files` holds the text of each file that the suite names; `gateway` compiles it for streams.
   */
  compile(source, options = {}) {
    return new Suite(this.#instance, parse(this.#instance.call("compile", 0, JSON.stringify({ ...options, source }))));
  }

  /**
   * Runs one of the ABI's operations, named without "assay_". It throws an `AssayError` if that fails.
   * @param {string} operation
   * @param {number} handle
   * @param {string | Uint8Array} [input]
   * @returns {{ handle: number, output: string }} The caller must free a handle that is not 0.
   */
  call(operation, handle, input) {
    const output = decoder.decode(this.#instance.call(operation, handle, input));
    return { handle: this.#instance.status, output };
  }
}

/** What the engine holds for its host: released by `free`, or else once it is unreachable. */
class Handle {
  /** @protected */
  instance;
  /** @protected */
  handle;

  /** @param {Instance} instance Its last operation made the handle. */
  constructor(instance) {
    this.instance = instance;
    this.handle = instance.status;
    instance.unreachable.register(this, this.handle, this);
  }

  free() {
    if (this.instance.unreachable.unregister(this)) this.instance.call("free", this.handle);
  }
}

/** A compiled suite. */
export class Suite extends Handle {
  /**
   * @param {Instance} instance
   * @param {{ checks: Check[], expectations: string[], cases?: string[] }} description
   */
  constructor(instance, { checks, expectations, cases = [] }) {
    super(instance);
    /** The checks, in the order of their verdicts. */
    this.checks = checks;
    /** The keys that the checks read from each case. */
    this.expectations = expectations;
    /** The JSON of each case that the suite holds itself. A case with the same id gets its checks. */
    this.cases = cases;
  }

  /**
   * Grades one case. A check that needs a judge is an error, unless its answer is given.
   * @param {Case} aCase
   * @param {Answers} [answers]
   * @returns {Result}
   */
  score(aCase, answers) {
    // Array.map passes an index here.
    if (typeof answers === "object") return parse(this.instance.call("finish", this.handle, JSON.stringify(answers) + asText(aCase)));
    return parse(this.#scoreMembers(aCase) ?? this.instance.call("score", this.handle, asText(aCase)));
  }

  /**
   * Hands over a plain object's strings as they are: escaping and unescaping them takes longer than grading.
   * @param {any} aCase
   */
  #scoreMembers(aCase) {
    if (aCase?.constructor !== Object || aCase.toJSON) return;
    /** @type {[key: string, value: string, isJSON: boolean][]} */
    const members = [];
    let room = 0;
    for (const key of Object.keys(aCase)) {
      const isJSON = typeof aCase[key] !== "string";
      const value = isJSON ? JSON.stringify(aCase[key]) : aCase[key];
      if (value === undefined) continue;
      members.push([key, value, isJSON]);
      room += MEMBER_HEAD_BYTES + 3 * (key.length + value.length);
    }
    if (room > MAX_INPUT_BYTES / 2) return;
    const input = this.instance.input(room);
    let size = 0;
    for (const [key, value, isJSON] of members) {
      const keyBytes = encoder.encodeInto(key, input.subarray(size + MEMBER_HEAD_BYTES)).written;
      const valueBytes = encoder.encodeInto(value, input.subarray(size + MEMBER_HEAD_BYTES + keyBytes)).written;
      for (let i = 0; i < 4; i++) {
        input[size + i] = keyBytes >> (8 * i);
        input[size + 4 + i] = valueBytes >> (8 * i);
        input[size + 8 + i] = Number(isJSON) >> (8 * i);
      }
      size += MEMBER_HEAD_BYTES + keyBytes + valueBytes;
    }
    return this.instance.run("score_members", this.handle, size);
  }

  /**
   * Returns what judges must be asked about a case.
   * @param {Case} aCase
   * @returns {Question[]}
   */
  questions(aCase) {
    return parse(this.instance.call("questions", this.handle, asText(aCase)));
  }

  /**
   * Grades one case with a judge, and an embedding model. If one throws, or is not given, the check that asked is an error.
   * @param {Case} aCase
   * @param {{ judge?: Judge, embed?: Embed }} [options]
   * @returns {Promise<Result>}
   */
  async scoreAsync(aCase, { judge, embed } = {}) {
    if (!judge && !embed) return this.score(aCase);
    const text = asText(aCase);
    /** @param {Question} question */
    const ask = async (question) => {
      if (question.kind !== "embeddings") return judge?.(question);
      const vectors = await embed?.(question.texts, question.model);
      return vectors?.map((vector) => Array.from(vector));
    };
    const answerable = this.questions(text).filter((question) => (question.kind === "embeddings" ? embed : judge));
    const answers = answerable.map(async (question) => {
      try {
        const answer = await ask(question);
        return [question.check, { text: typeof answer === "string" ? answer : JSON.stringify(answer) }];
      } catch (error) {
        const who = question.kind === "embeddings" ? "embedding model" : "judge";
        return [question.check, { error: `the ${who} did not answer: ${error instanceof Error ? error.message : error}` }];
      }
    });
    return this.score(text, Object.fromEntries(await Promise.all(answers)));
  }

  /**
   * Returns a case as the checks see it, with the suite's `fields` applied. It throws if the case cannot be read.
   * @param {Case} aCase
   * @returns {{ id: string, output: string, [field: string]: unknown }}
   */
  read(aCase) {
    return parse(this.instance.call("read", this.handle, asText(aCase)));
  }

  /**
   * Starts on a file of cases, in any format that `assay run` reads.
   * @param {{ name?: string, answers?: Record<number, Answers>, convert?: boolean, each_row?: boolean }} [options] Judges' `answers` are by the
   *   number of the row, from 1. With `convert`, the file gives its rows as JSON Lines instead of their results.
   *   With `each_row`, rows that are attempts at one case give a line each, and only the summary combines them.
   */
  openFile(options = {}) {
    this.instance.call("open_file", this.handle, JSON.stringify(options));
    return new CaseFile(this.instance);
  }

  /**
   * Starts guarding one streamed reply. The suite must have been compiled with `gateway: true`.
   * @param {{ wholePieces?: boolean }} [options] `wholePieces` releases each piece whole or not at all, as the gateway does an event.
   */
  openStream({ wholePieces = false } = {}) {
    this.instance.call("open_stream", this.handle, wholePieces ? '{"whole_pieces":true}' : "");
    return new Stream(this.instance);
  }
}

/** A file that is being graded. It frees itself once it has ended. */
export class CaseFile extends Handle {
  /** @type {{ summary: Summary } | { error: unknown } | undefined} Set once it has ended. */
  #outcome;

  /**
   * Takes the file's next bytes, and returns the next lines of results.jsonl.
   * @param {Uint8Array} bytes
   */
  feed(bytes) {
    if (!(bytes instanceof Uint8Array)) throw new TypeError("a file is fed as Uint8Array pieces");
    if (this.#outcome) throw new AssayError(ENDED);
    let lines = "";
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      lines += decoder.decode(this.instance.call("feed", this.handle, bytes.subarray(at, at + PIECE_BYTES)));
    }
    return lines;
  }

  /** Returns the last lines. */
  end() {
    if (this.#outcome) throw new AssayError(ENDED);
    const lines = decoder.decode(this.instance.call("end", this.handle));
    try {
      this.#outcome = { summary: this.summary() };
    } catch (error) {
      this.#outcome = { error };
    }
    this.free();
    return lines;
  }

  /**
   * Returns summary.json, once the file has ended. It throws where the suite and the file do not belong together.
   * @returns {Summary}
   */
  summary() {
    if (!this.#outcome) return parse(this.instance.call("summary", this.handle));
    if ("error" in this.#outcome) throw this.#outcome.error;
    return structuredClone(this.#outcome.summary);
  }
}

/** A reply that is being guarded. It frees itself with the step that ends it. */
export class Stream extends Handle {
  #halfPair = "";
  #ended = false;

  /**
   * Takes the reply's next text, and returns what may now be shown.
   * @param {string} piece
   * @returns {Step}
   */
  feed(piece) {
    // Anything else would be joined to the text as "undefined" or "112,97,115", and pass unread.
    if (typeof piece !== "string") throw new TypeError("a stream is fed as strings; decode bytes first");
    // Half of a surrogate pair would reach the engine as U+FFFD, and could hide a match.
    const text = this.#halfPair + piece;
    this.#halfPair = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    return this.#step("feed", text.slice(0, text.length - this.#halfPair.length));
  }

  /**
   * Returns the last step. A blocking judge needs its answer here.
   * @param {Answers} [answers]
   * @returns {Step}
   */
  end(answers = {}) {
    return this.#step("end", JSON.stringify(answers));
  }

  /**
   * @param {"feed" | "end"} operation
   * @param {string} input
   * @returns {Step}
   */
  #step(operation, input) {
    if (this.#ended) throw new AssayError(ENDED);
    const step = parse(this.instance.call(operation, this.handle, input));
    // The collector cannot be left to do this: it runs finalizers only between tasks, and does not see the module's memory.
    if (step.state !== "open") {
      this.#ended = true;
      this.free();
    }
    return step;
  }
}
