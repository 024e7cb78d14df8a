// Work as it travels in a link or a file: JSON, deflated, in base64.

import type { Recording } from "./grader";
import { type Answers, chunksOf, newRow, randomID, type Work } from "./work";

/** The first three are all that a link from an earlier release has. */
export interface Shared {
  suite: string;
  files: Record<string, string>;
  rows: string[];
  title?: string;
  joined_fields?: string[];
  answers?: Answers;
  /** Only in a file that cannot grade. */
  graded?: Recording;
}

export const maxLinkCharacters = 1 << 20;
/** These bound what a link and a file unpack to. The latter is about the longest string that a browser holds. */
export const maxLinkBytes = 32 << 20;
export const maxFileBytes = 500 << 20;

/** Returns base64 that a URL can hold as it is. */
export async function pack(content: Blob): Promise<string> {
  const bytes = new Uint8Array(await new Response(content.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer());
  const pieces = [];
  // A multiple of 3, so that no piece is padded.
  const size = 3 << 12;
  for (let at = 0; at < bytes.length; at += size) pieces.push(btoa(String.fromCharCode(...bytes.subarray(at, at + size))));
  return pieces.join("").replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function unpack(code: string, maxBytes: number): Response {
  const binary = atob(code.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  let size = 0;
  const bounded = new TransformStream({
    transform(piece, out) {
      size += piece.length;
      if (size > maxBytes) out.error();
      else out.enqueue(piece);
    },
  });
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded));
}

/** Returns a name for packed work. A deflated stream ends with a checksum of its content. */
export function originOf(code: string): string {
  return `shared:${code.length}:${code.slice(-32)}`;
}

export async function unpackWork(code: string, what: "link" | "file"): Promise<{ work: Work; graded?: Recording }> {
  try {
    const shared: Shared = await unpack(code, what === "link" ? maxLinkBytes : maxFileBytes).json();
    const rows = (shared.rows ?? []).map((row) => newRow(row.replace(/[\r\n]/g, " ").trim() || "{}"));
    const work: Work = {
      draft: randomID(),
      origin: originOf(code),
      title: String(shared.title ?? `A shared ${what}`),
      suite: shared.suite.replace(/\r\n?/g, "\n"),
      files: { ...shared.files },
      joinedFields: shared.joined_fields?.map(String),
      sharedAnswers: { ...shared.answers },
      chunks: chunksOf(rows),
    };
    return { work, graded: shared.graded };
  } catch {
    throw new Error(`This ${what} is damaged or cut short. Ask for it again.`);
  }
}

/** Returns the packed work in a page that the playground saved. */
export function workInPage(html: string): string {
  const code = /<script type="application\/json" id="data">[^<]*?"(?:shared|recorded)":"([^"]+)"/.exec(html)?.[1];
  if (!code) throw new Error("That page was not saved by the playground, or holds no work.");
  return code;
}
