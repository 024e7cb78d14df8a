// Users' text. It may be of any length, and may hold characters that hide or reorder what is around them.

import type { ComponentChildren } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { download } from "./files";
import { count } from "./format";
import { hitsIn, Sought } from "./search";

// Joiners, direction marks and variation selectors belong in emoji and in many scripts, but not inside an ASCII word.
const needed = String.raw`(?:[\u200c-\u200f\u061c]|[\ufe00-\ufe0f])`;
const unseenCharacter = String.raw`(?![\t\n\r]|${needed})[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029]`;
const unseen = new RegExp(`((?:${unseenCharacter}){1,1000}|(?<=[!-~])${needed}{1,1000}(?=[!-~]))`, "u");

function codeOf(run: string): string {
  const characters = [...run];
  const code = run.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return characters.length === 1 ? `‹U+${code}›` : `‹U+${code} and ${characters.length - 1} more›`;
}

/** Returns text with each character that cannot be seen replaced by its code. */
export function revealed(text: string): ComponentChildren {
  return text.split(unseen).map((piece, i) => (i % 2 === 0 ? piece : <span class="unseen">{codeOf(piece)}</span>));
}

function shortened(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, boundary(text, limit))}…` : text;
}

/** Is `Inline` for where only a string will do: an option, an attribute or SVG. */
export function visible(text: string, limit = 100): string {
  const pieces = shortened(text, limit).split(unseen);
  return pieces.map((piece, i) => (i % 2 === 0 ? piece : codeOf(piece))).join("");
}

/** An id, a name or an excerpt, within a line. Its direction cannot leak out. */
export function Inline({ value, limit = 300 }: { value: string; limit?: number }) {
  return <bdi>{revealed(shortened(value, limit))}</bdi>;
}

/** Returns the nearest offset that is inside the text, and not inside a surrogate pair. */
function boundary(text: string, offset: number): number {
  const inside = Math.max(0, Math.min(offset, text.length));
  const isSecondHalf = (text.charCodeAt(inside) & 0xfc00) === 0xdc00;
  return isSecondHalf && inside > 0 ? inside - 1 : inside;
}

export interface Range {
  start: number;
  end: number;
  /** It is the mark that the reader is on. */
  current?: boolean;
  /** It is what was searched for, and no verdict's mark. */
  found?: boolean;
}

/** Returns `text.slice(from, to)` with the ranges that fall in it. They may overlap, and come in any order. */
export function marked(text: string, ranges: readonly Range[], from = 0, to = text.length): ComponentChildren {
  const inside = ranges.filter((range) => range.end >= from && range.start <= to);
  const hits = inside.filter((range) => range.found);
  const marks = inside.filter((range) => !range.found);
  const withHits = (start: number, end: number) =>
    wrapped(
      hits,
      start,
      end,
      (a, b) => revealed(text.slice(a, b)),
      (_, content) => <span class="found">{content}</span>,
    );
  return wrapped(marks, from, to, withHits, (mark, content) => <mark class={mark.current ? "current" : undefined}>{content}</mark>);
}

/** Returns the content from one offset to another, with each range wrapped. */
function wrapped(
  ranges: Range[],
  from: number,
  to: number,
  content: (from: number, to: number) => ComponentChildren,
  wrap: (range: Range, content: ComponentChildren) => ComponentChildren,
): ComponentChildren {
  const pieces = [];
  let at = from;
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    if (range.start > to) break;
    const start = Math.max(range.start, at);
    const end = Math.max(start, Math.min(range.end, to));
    const isCovered = start === end && range.start < range.end;
    if (isCovered && !range.current) continue;
    pieces.push(content(at, start), wrap(range, content(start, end)));
    at = end;
  }
  pieces.push(content(at, to));
  return pieces;
}

/** How much more each press of a button shows. A browser lays this much out in an instant. */
const step = 50_000;

interface TextProps {
  value: string;
  marks?: readonly Range[];
  /** How many characters to show at first. */
  limit?: number;
  /** "text" is a sunken box, "text code" is one in a fixed-width font, and "plain" has no box. */
  class?: string;
}

/** A text as it was written. Of a long one it shows the start, or what is around the current mark or the search, and the rest on request. */
export function Text({ value, marks = [], limit = 20_000, class: look = "text" }: TextProps) {
  const sought = useContext(Sought);
  const hits = useMemo(() => hitsIn(value, sought), [value, sought]);
  const focus = (marks.find((mark) => mark.current) ?? hits[0])?.start ?? 0;
  const [asked, setAsked] = useState({ value, focus, before: 0, after: 0 });
  const extra = asked.value === value && asked.focus === focus ? asked : { value, focus, before: 0, after: 0 };
  const start = focus < limit * 0.75 ? 0 : focus - Math.floor(limit / 2);
  const from = boundary(value, start - extra.before);
  const to = boundary(value, start + limit + extra.after);
  return (
    <div class={look}>
      {from > 0 && (
        <button type="button" class="more" onClick={() => setAsked({ ...extra, before: extra.before + step })}>
          Show earlier ({count(from, "character")})
        </button>
      )}
      <div class="written">{marked(value, [...marks, ...hits], from, to)}</div>
      {to < value.length && (
        <button type="button" class="more" onClick={() => setAsked({ ...extra, after: extra.after + step })}>
          Show more ({count(value.length - to, "character")} left)
        </button>
      )}
      {value.length - (to - from) > step && (
        <button type="button" class="more" onClick={() => download("text.txt", value)}>
          Download all of it
        </button>
      )}
    </div>
  );
}
