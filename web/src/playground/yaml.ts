// Reads and edits the suite's text in place, so that its comments and layout stay.

import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/yaml";

type Node = SyntaxNode | null | undefined;

/** The keys and list indexes that lead to a value. */
export type Place = (string | number)[];

export function textOf(source: string, scalar: Node): string {
  const written = scalar ? source.slice(scalar.from, scalar.to) : "";
  if (written.startsWith("'")) return written.slice(1, -1).replaceAll("''", "'");
  try {
    return written.startsWith('"') ? JSON.parse(written) : written;
  } catch {
    return written.slice(1, -1); // it has an escape that only YAML knows
  }
}

export function keyOf(source: string, pair: SyntaxNode): string {
  return textOf(source, pair.getChild("Key"));
}

export function pairOf(source: string, mapping: Node, key: string): SyntaxNode | undefined {
  return mapping?.getChildren("Pair").find((pair) => keyOf(source, pair) === key);
}

/** Returns the value of a pair or of a list's item, past any comment, anchor or tag. */
export function valueIn(entry: Node): Node {
  let value = entry?.name === "Pair" ? entry.getChild(":")?.nextSibling : entry?.firstChild;
  while (value && ["Comment", "Anchor", "Tag", "Anchored", "Tagged"].includes(value.name)) value = value.firstChild ?? value.nextSibling;
  return value;
}

function topOf(source: string): Node {
  const document = parser.parse(source).topNode.getChild("Document");
  return document?.getChild("BlockMapping") ?? document?.getChild("FlowMapping");
}

function entryIn(source: string, container: Node, step: string | number): Node {
  return typeof step === "number" ? container?.getChildren("Item")[step] : pairOf(source, container, step);
}

function valueAt(source: string, place: Place): Node {
  return place.reduce((container: Node, step) => valueIn(entryIn(source, container, step)), topOf(source));
}

/** Returns a value's text, or nothing if the suite has none there. */
export function settingAt(source: string, place: Place): string | undefined {
  const value = valueAt(source, place);
  return value ? textOf(source, value) : undefined;
}

/** Returns where a node's own text ends. A block runs on over the white space after it. */
function endOf(source: string, node: SyntaxNode): number {
  return source.slice(0, node.to).trimEnd().length;
}

function lineEnd(source: string, at: number): number {
  return `${source}\n`.indexOf("\n", at);
}

function lineStart(source: string, at: number): number {
  return source.lastIndexOf("\n", at - 1) + 1;
}

function splice(source: string, from: number, to: number, text: string): string {
  return source.slice(0, from) + text + source.slice(to);
}

/** Adds an entry at the end of a mapping or a list. `lines` is how a block has it. */
function append(source: string, container: SyntaxNode, inline: string, lines: string[]): string {
  const last = container.getChildren(container.name.endsWith("Mapping") ? "Pair" : "Item").at(-1);
  const end = last ? endOf(source, last) : container.from + 1;
  if (container.name.startsWith("Flow")) return splice(source, end, end, last ? `, ${inline}` : inline);
  const { from } = container.firstChild ?? container;
  const indent = " ".repeat(from - lineStart(source, from));
  const at = lineEnd(source, end);
  return splice(source, at, at, lines.map((line) => `\n${indent}${line}`).join(""));
}

/** Sets a key to a value that is written on one line, and makes any mapping that is missing above it. */
export function withSetting(source: string, place: Place, value: string): string {
  const above = place.slice(0, -1);
  const key = String(place.at(-1));
  const mapping = valueAt(source, above);
  const written = `${quote(key)}: ${value}`;
  const pair = pairOf(source, mapping, key);
  if (pair) return splice(source, pair.from, endOf(source, pair), written);
  if (mapping?.name.endsWith("Mapping")) return append(source, mapping, written, [written]);
  if (mapping?.name === "Alias") throw new Error(`${above.join(".")} is an alias, so change it in the suite itself.`);
  if (above.length > 0) return withSetting(source, above, `{${written}}`);
  return `${source.trimEnd()}\n${written}\n`.trimStart();
}

/** Removes a key or a list's item, and then the mapping or list too if nothing is left in it. */
export function without(source: string, place: Place): string {
  const above = place.slice(0, -1);
  const container = valueAt(source, above);
  const entry = entryIn(source, container, place[place.length - 1]);
  if (!container || !entry) return source;
  const entries = container.getChildren(entry.name);
  if (entries.length === 1 && above.length > 0) return without(source, above);

  const startOf = (node: SyntaxNode) => (container.name === "BlockSequence" ? source.lastIndexOf("-", node.from - 1) : node.from);
  const [start, end] = [startOf(entry), endOf(source, entry)];
  const hasOwnLines = container.name.startsWith("Block") && source.slice(lineStart(source, start), start).trim() === "";
  if (hasOwnLines) return splice(source, lineStart(source, start), lineEnd(source, end) + 1, "");
  const index = entries.findIndex((other) => other.from === entry.from);
  if (index + 1 < entries.length) return splice(source, start, startOf(entries[index + 1]), "");
  return splice(source, index > 0 ? endOf(source, entries[index - 1]) : start, end, "");
}

/** Adds a mapping after the others in a top-level list, such as `checks`. */
export function withItem(source: string, list: string, settings: [key: string, yaml: string][]): string {
  const pairs = settings.map(([key, value]) => `${quote(key)}: ${value}`);
  const inline = `{${pairs.join(", ")}}`;
  const lines = pairs.map((pair, i) => (i === 0 ? `- ${pair}` : `  ${pair}`));
  const items = valueAt(source, [list]);
  if (items?.name.endsWith("Sequence")) return append(source, items, inline, lines);
  const isFlow = topOf(source)?.name === "FlowMapping";
  return withSetting(source, [list], isFlow ? `[${inline}]` : lines.map((line) => `\n  ${line}`).join(""));
}

/** Returns each path that a `schema` key has, with where it is written, the last first. */
export function schemaPaths(source: string): { path: string; from: number; to: number }[] {
  const found: ReturnType<typeof schemaPaths> = [];
  parser.parse(source).iterate({
    enter({ name, node }) {
      const value = name === "Pair" && keyOf(source, node) === "schema" ? valueIn(node) : undefined;
      if (value?.name.endsWith("Literal")) found.unshift({ path: textOf(source, value), from: value.from, to: value.to });
    },
  });
  return found;
}

/** Writes a value on one line. YAML reads JSON, but for a few characters that it needs escaped. */
export function asYAML(value: unknown): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]/gu, escaped);
}

/** Writes text so that YAML reads it back as it is. */
export function quote(text: string): string {
  if (/^\w([\w ./-]*\w)?$/.test(text) && !/^null$/i.test(text)) return text;
  return /[\p{Cc}\u2028\u2029]/u.test(text) ? asYAML(text) : `'${text.replaceAll("'", "''")}'`;
}
