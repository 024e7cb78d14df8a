import { diffArrays } from "diff";
import type { ComponentChildren } from "preact";
import { revealed } from "./text";

const maxLength = 20_000;
const maxEdits = 400;
/** Below this share of text in common, a diff is harder to read than the two texts. */
const minLikeness = 0.5;

// A word, one character of a script that has no spaces, or any other single character.
const token = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}])+|./gsu;

/** Returns `after` with what it lacks of `before` struck out and what it adds underlined, or nothing where that would not help. */
export function difference(before: string, after: string): ComponentChildren | undefined {
  if (before === after || before.length + after.length > maxLength) return undefined;
  const changes = diffArrays(before.match(token) ?? [], after.match(token) ?? [], { maxEditLength: maxEdits });
  if (!changes) return undefined;
  const pieces = changes.map((change) => ({ ...change, text: change.value.join("") }));
  const common = pieces.reduce((sum, { added, removed, text }) => (added || removed ? sum : sum + text.length), 0);
  if (2 * common < minLikeness * (before.length + after.length)) return undefined;
  return pieces.map(({ added, removed, text }) => {
    if (!added && !removed) return revealed(text);
    const shown = revealed(text.replaceAll("\n", "↵\n"));
    return added ? <ins>{shown}</ins> : <del>{shown}</del>;
  });
}
