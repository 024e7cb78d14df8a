import { messageOf } from "../components/format";
import type { Store } from "./store";
import type { Answers, Work } from "./work";

/** Writes changes to the store in the background. What could not be written stays pending, and is tried with each later change. */
export class Keeper {
  /** Why the last write failed. */
  failure?: string;
  /** How many times another tab has made this one save a copy. */
  copies = 0;

  #store: Store;
  #onChange: () => void;
  #works = new Map<string, Work>();
  #answers: Answers = {};
  #isWriting = false;

  constructor(store: Store, onChange: () => void) {
    this.#store = store;
    this.#onChange = onChange;
  }

  get hasPending(): boolean {
    return this.#works.size > 0 || Object.keys(this.#answers).length > 0;
  }

  keepWork(work: Work) {
    this.#works.set(work.draft, work);
    this.write();
  }

  keepAnswer(key: string, answer: Answers[string]) {
    this.#answers[key] = answer;
    this.write();
  }

  async write() {
    if (this.#isWriting) return;
    this.#isWriting = true;
    try {
      while (this.hasPending) await this.#writePending();
      this.failure = undefined;
    } catch (error) {
      const isFull = error instanceof Error && error.name === "QuotaExceededError";
      this.failure = isFull ? "its storage is full" : `its storage refused: ${messageOf(error)}`;
    }
    this.#isWriting = false;
    this.#onChange();
  }

  async #writePending() {
    // Answers go first, since they are small and were paid for.
    const answers = { ...this.#answers };
    if (Object.keys(answers).length > 0) await this.#store.addAnswers(answers);
    for (const key of Object.keys(answers)) delete this.#answers[key];
    for (const [draft, work] of [...this.#works].reverse()) {
      if (await this.#store.save(work)) this.copies++;
      if (this.#works.get(draft) === work) this.#works.delete(draft);
    }
  }
}
