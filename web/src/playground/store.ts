// Drafts and paid answers, in the browser's IndexedDB.

import { type Answers, newRow, randomID, type Settings, type Work } from "./work";

export interface Draft extends Settings {
  /** Changes with each save, which is how a tab learns that another has saved. */
  revision: string;
  savedAt: number;
  cases: number;
  chunkIDs: string[];
}

const tables = ["drafts", "chunks", "answers"] as const;
type Tables = Record<(typeof tables)[number], IDBObjectStore>;

function resultOf<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Runs one transaction. It opens the database each time, since the browser may clear that at any moment. */
async function transact<Value>(mode: IDBTransactionMode, use: (tables: Tables) => Promise<Value>): Promise<Value> {
  const opening = indexedDB.open("assay-playground", 1);
  opening.onupgradeneeded = () => {
    for (const name of tables) opening.result.createObjectStore(name);
  };
  const database = await resultOf(opening);
  try {
    const transaction = database.transaction(tables, mode);
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const [drafts, chunks, answers] = tables.map((name) => transaction.objectStore(name));
    const [value] = await Promise.all([use({ drafts, chunks, answers }), committed]);
    return value;
  } finally {
    database.close();
  }
}

async function deleteUnusedChunks({ drafts, chunks }: Tables) {
  const all: Draft[] = await resultOf(drafts.getAll());
  const used = new Set<IDBValidKey>(all.flatMap((draft) => draft.chunkIDs));
  for (const id of await resultOf(chunks.getAllKeys())) {
    if (!used.has(id)) chunks.delete(id);
  }
}

/** One tab's way into the store. */
export class Store {
  /** Where each of this tab's drafts is stored, and the revision that the tab last saw there. */
  #places = new Map<string, { id: string; revision: string }>();

  /** Returns the id that a draft is stored under, if it is. */
  idOf(draft: string): string | undefined {
    return this.#places.get(draft)?.id;
  }

  /** Returns the drafts, the latest first. */
  async list(): Promise<Draft[]> {
    const drafts: Draft[] = await transact("readonly", ({ drafts }) => resultOf(drafts.getAll()));
    return drafts.sort((a, b) => b.savedAt - a.savedAt);
  }

  load(id: string): Promise<Work> {
    return transact("readonly", async ({ drafts, chunks }) => {
      const stored: Draft | undefined = await resultOf(drafts.get(id));
      if (!stored) throw new Error("That work has been deleted.");
      const { revision, savedAt, cases, chunkIDs, ...settings } = stored;
      const texts: string[][] = await Promise.all(chunkIDs.map((chunk) => resultOf(chunks.get(chunk))));
      // The history may hold an older state of this draft, which must not pass for the one loaded now.
      const draft = randomID();
      this.#places.set(draft, { id, revision });
      return { ...settings, draft, chunks: chunkIDs.map((chunk, i) => ({ id: chunk, rows: texts[i].map(newRow) })) };
    });
  }

  /** Reports whether the work went into a copy, since another tab had changed the draft. */
  async save(work: Work): Promise<boolean> {
    const { chunks, source, ...settings } = work;
    const place = this.#places.get(work.draft);
    const revision = randomID();
    const id = await transact("readwrite", async (tables) => {
      const stored: Draft | undefined = place && (await resultOf(tables.drafts.get(place.id)));
      const id = place && (!stored || stored.revision === place.revision) ? place.id : randomID();
      const present = new Set(await resultOf(tables.chunks.getAllKeys()));
      for (const chunk of chunks.filter((chunk) => !present.has(chunk.id))) {
        const texts = chunk.rows.map((row) => row.text);
        tables.chunks.put(texts, chunk.id);
      }
      const cases = chunks.reduce((sum, chunk) => sum + chunk.rows.length, 0);
      const draft: Draft = { ...settings, draft: id, revision, savedAt: Date.now(), cases, chunkIDs: chunks.map((chunk) => chunk.id) };
      tables.drafts.put(draft, id);
      await deleteUnusedChunks(tables);
      return id;
    });
    this.#places.set(work.draft, { id, revision });
    return place !== undefined && id !== place.id;
  }

  delete(id: string): Promise<void> {
    return transact("readwrite", (tables) => {
      tables.drafts.delete(id);
      return deleteUnusedChunks(tables);
    });
  }

  answers(): Promise<Answers> {
    return transact("readonly", async ({ answers }) => {
      const [keys, values] = await Promise.all([resultOf(answers.getAllKeys()), resultOf(answers.getAll())]);
      return Object.fromEntries(keys.map((key, i) => [key, values[i]]));
    });
  }

  addAnswers(added: Answers): Promise<void> {
    return transact("readwrite", async ({ answers }) => {
      for (const [key, answer] of Object.entries(added)) answers.put(answer, key);
    });
  }
}
