// Asks judges through the local server, which holds the key. Nothing but a click starts it.

import { post } from "./engine";
import type { OpenQuestion } from "./grader";
import type { Session } from "./session";

const callsInFlight = 4;

export class Judges {
  #waiting: OpenQuestion[] = [];

  constructor(
    readonly session: Session,
    readonly pageURL: string,
  ) {}

  /** Makes no more calls. Those under way are paid for, so their answers are still taken. */
  stop() {
    this.#waiting = [];
  }

  async ask() {
    const { session } = this;
    if (session.isAsking) return;
    session.isAsking = true;
    try {
      // Another tab may have paid for some of them. A store that refuses has none.
      session.answers = { ...session.answers, ...(await session.store.answers().catch(() => ({}))) };
      session.regrade();
      await session.settled();
      const { graded, work, problems } = session;
      if (problems.length > 0 || graded?.work !== work)
        throw new Error("Judges are asked only while the suite can be graded as it stands.");
      this.#waiting = [...(graded.table.grades.open ?? [])];
      const callers = Array.from({ length: callsInFlight }, () => this.#askInTurn(work.suite, work.files));
      const failed = (await Promise.allSettled(callers)).find((caller) => caller.status === "rejected");
      if (failed) throw failed.reason;
    } finally {
      session.isAsking = false;
      session.publish();
    }
  }

  async #askInTurn(suite: string, files: Record<string, string>) {
    const { session } = this;
    // Once the suite has been edited, the rest would be questions that it no longer asks.
    while (session.work.suite === suite) {
      const next = this.#waiting.shift();
      if (!next) return;
      const body = JSON.stringify({ suite, files, question: next.question });
      const response = await post(new URL("judge", this.pageURL), "application/json", body).catch((error) => {
        this.stop();
        throw error;
      });
      const answer = await response.json();
      session.answers[next.key] = answer;
      if (answer.text !== undefined) session.keeper.keepAnswer(next.key, answer);
      session.regrade();
    }
  }
}
