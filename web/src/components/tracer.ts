// Marks are places in a text as written, and Markdown's lexer gives no places. So each piece is looked up again.

import type { ComponentChildren } from "preact";
import { marked, type Range, revealed } from "./text";

/** Follows a source through the pieces of it that are shown, which must come in its order. */
export class Tracer {
  #at = 0;
  #unshown: Set<Range>;

  constructor(
    readonly source: string,
    readonly ranges: Range[],
  ) {
    this.#unshown = new Set(ranges);
  }

  /** Returns a piece with the ranges that fall in it. */
  next(piece: string): ComponentChildren {
    if (this.ranges.length === 0) return revealed(piece);
    // In a list or a quotation, the source has more between one line and the next.
    return piece.split(/(\n)/).map((line) => (line.trim() === "" ? line : this.#line(line)));
  }

  #line(line: string): ComponentChildren {
    const from = this.source.indexOf(line, this.#at);
    if (from < 0) return revealed(line);
    const to = from + line.length;
    this.#at = to;
    const inside = this.ranges.filter(({ start, end }) => start < to && end > from);
    for (const range of inside) this.#unshown.delete(range);
    return marked(this.source, inside, from, to);
  }

  /** Is false where a range had only Markdown's own signs, or its piece was not found. */
  hasShownAll(): boolean {
    return this.#unshown.size === 0;
  }
}
