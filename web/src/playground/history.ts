import type { Work } from "./work";

export interface Change {
  /** Completes "Undo …". */
  label: string;
  /** The key of the row that it is about. */
  key?: string;
  /** The box whose typing made it. A run of typing in one box is undone at once. */
  typedIn?: string;
}

interface Step {
  change: Change;
  /** The work on the other side of the change. */
  work: Work;
}

const maxSteps = 500;
const pauseMilliseconds = 1000;

/** Undo and redo, for every change to the suite, the cases and the marks. */
export class History {
  #past: Step[] = [];
  #future: Step[] = [];
  #lastTime = -Infinity;

  get undoLabel(): string | undefined {
    return this.#past.at(-1)?.change.label;
  }

  get redoLabel(): string | undefined {
    return this.#future.at(-1)?.change.label;
  }

  /** Notes a change, with the work as it was before. */
  add(change: Change, work: Work) {
    const last = this.#past.at(-1)?.change;
    const isSameBox = change.typedIn !== undefined && change.typedIn === last?.typedIn && change.key === last.key;
    const continuesRun = isSameBox && performance.now() - this.#lastTime < pauseMilliseconds;
    if (!continuesRun) this.#past = [...this.#past.slice(1 - maxSteps), { change, work }];
    this.#future = [];
    this.#lastTime = performance.now();
  }

  undo(work: Work): Step | undefined {
    return this.#move(this.#past, this.#future, work);
  }

  redo(work: Work): Step | undefined {
    return this.#move(this.#future, this.#past, work);
  }

  #move(from: Step[], to: Step[], work: Work): Step | undefined {
    const step = from.pop();
    if (step) to.push({ change: step.change, work });
    this.#lastTime = -Infinity;
    return step;
  }
}
