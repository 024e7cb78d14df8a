// The user's work. It is never changed in place, so the history and the store share all that an edit leaves alone.

/** A case, as its line of JSON Lines: what is graded is what is downloaded. */
export interface Row {
  /** Stays with the row through edits, and is never another's. */
  key: string;
  text: string;
}

/** Some rows in order. An edit makes one new chunk, and only that is stored again. */
export interface Chunk {
  id: string;
  rows: Row[];
}

/** What judges said, by their questions' keys. */
export type Answers = Record<string, { text?: string; error?: string }>;

/** All of the work but its rows. */
export interface Settings {
  /** Names the work in the store. */
  draft: string;
  /** Names the example, suite, link or file that it began as. */
  origin: string;
  title: string;
  suite: string;
  /** The last suite that had no problems. The table goes on with it while the editor has a typo. */
  validSuite?: string;
  /** The text of each file that the suite names. */
  files: Record<string, string>;
  /** Set where the rows hold the replies from the suite's `outputs`. These fields then have their usual names. */
  joinedFields?: string[];
  /** Set on work that someone else made, with the answers that came with it. They never count for other work. */
  sharedAnswers?: Answers;
  isEdited?: boolean;
}

export interface Work extends Settings {
  chunks: Chunk[];
  /** The file that the rows came from, until one is edited, and the suite's settings that it was read with. */
  source?: { file: File; reading: string };
}

const chunkCharacters = 256 << 10;
let rowsMade = 0;

export function randomID(): string {
  return [...crypto.getRandomValues(new Uint32Array(3))].map((word) => word.toString(36)).join("");
}

export function newRow(text: string): Row {
  return { key: String(rowsMade++), text };
}

export function chunksOf(rows: Row[]): Chunk[] {
  const chunks: Chunk[] = [];
  let size = chunkCharacters;
  for (const row of rows) {
    if (size >= chunkCharacters) {
      chunks.push({ id: randomID(), rows: [] });
      size = 0;
    }
    chunks[chunks.length - 1].rows.push(row);
    size += row.text.length;
  }
  return chunks;
}

export function rowsOf(work: Work): Row[] {
  return work.chunks.flatMap((chunk) => chunk.rows);
}

/** Replaces one row with another or with none. */
export function withRowReplaced(chunks: Chunk[], old: Row, replacement: Row[]): Chunk[] {
  return chunks.flatMap((chunk) =>
    chunk.rows.includes(old) ? chunksOf(chunk.rows.flatMap((row) => (row === old ? replacement : row))) : chunk,
  );
}

export function withRowAdded(chunks: Chunk[], row: Row): Chunk[] {
  return [...chunks.slice(0, -1), ...chunksOf([...(chunks.at(-1)?.rows ?? []), row])];
}

export function linesOf(text: string): string[] {
  return text.split("\n").filter((line) => line !== "");
}
