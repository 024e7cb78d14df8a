// The phrase that was searched for, which texts point out wherever they have it.

import { createContext } from "preact";

/** Holds a pattern from `patternOf`. */
export const Sought = createContext<RegExp | undefined>(undefined);

export function patternOf(phrase: string | undefined): RegExp | undefined {
  return phrase ? new RegExp(phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu") : undefined;
}

export function has(text: string, pattern: RegExp | undefined): boolean {
  return pattern !== undefined && text.search(pattern) >= 0;
}

const maxHits = 200;

/** Returns the first places where a text has the phrase. */
export function hitsIn(text: string, pattern: RegExp | undefined): { start: number; end: number; found: true }[] {
  const hits = [];
  for (const match of pattern ? text.matchAll(pattern) : []) {
    hits.push({ start: match.index, end: match.index + match[0].length, found: true as const });
    if (hits.length === maxHits) break;
  }
  return hits;
}
