// Reads and edits the suite's text in place, so that its comments and layout stay.
import { yamlLanguage } from "@codemirror/lang-yaml";

/** @typedef {ReturnType<typeof yamlLanguage.parser.parse>["topNode"]} Node */

/**
 * @param {string} source
 * @param {Node | null | undefined} mapping
 * @param {string} key
 */
export function pairOf(source, mapping, key) {
  return mapping?.getChildren("Pair").find((pair) => keyOf(source, pair) === key);
}

/**
 * @param {string} source
 * @param {Node} pair
 */
export function keyOf(source, pair) {
  return textOf(source, pair.getChild("Key"));
}

/**
 * @param {string} source
 * @param {Node | null | undefined} scalar
 */
export function textOf(source, scalar) {
  return scalar ? source.slice(scalar.from, scalar.to).replace(/^["']|["']$/g, "") : "";
}

/** @param {Node | undefined} pair */
export function valueIn(pair) {
  let value = pair?.getChild(":")?.nextSibling;
  while (value?.name === "Comment") value = value.nextSibling;
  return value;
}

/** @param {string} source */
function topOf(source) {
  const document = yamlLanguage.parser.parse(source).topNode.getChild("Document");
  return document?.getChild("BlockMapping") ?? document?.getChild("FlowMapping");
}

/**
 * Sets a top-level key, to a value that is written on one line.
 * @param {string} source
 * @param {string} key
 * @param {string} value
 */
export function withSetting(source, key, value) {
  const top = topOf(source);
  const pair = pairOf(source, top, key);
  if (pair) return `${source.slice(0, pair.from)}${top?.name === "FlowMapping" ? `"${key}"` : key}: ${value}${source.slice(pair.to)}`;
  if (top?.name === "FlowMapping") return `${source.slice(0, top.from + 1)}"${key}": ${value}, ${source.slice(top.from + 1)}`;
  return `${source.trimEnd()}\n${key}: ${value}\n`.trimStart();
}

/**
 * @param {string} source
 * @param {string} key
 */
export function hasSetting(source, key) {
  return pairOf(source, topOf(source), key) !== undefined;
}

/**
 * Adds a check after the others.
 * @param {string} source
 * @param {[key: string, yaml: string][]} settings
 */
export function withCheck(source, settings) {
  const lines = settings.map(([key, value]) => `${key}: ${value}`);
  const top = topOf(source);
  const list = valueIn(pairOf(source, top, "checks"));
  if (list?.name === "FlowSequence") {
    const before = source.slice(0, list.to - 1).trimEnd();
    return `${before}${/[[,]$/.test(before) ? "" : ", "}{${lines.join(", ")}}${source.slice(list.to - 1)}`;
  }
  if (list?.name === "BlockSequence") {
    const indent = " ".repeat(list.from - source.lastIndexOf("\n", list.from) - 1);
    const end = `${source}\n`.indexOf("\n", source.slice(0, list.to).trimEnd().length);
    return `${source.slice(0, end)}\n${indent}- ${lines.join(`\n${indent}  `)}${source.slice(end)}`;
  }
  return withSetting(source, "checks", top?.name === "FlowMapping" ? `[{${lines.join(", ")}}]` : `\n  - ${lines.join("\n    ")}`);
}

/**
 * Writes text so that YAML reads it back as it is.
 * @param {string} text
 */
export function quote(text) {
  if (/^\w([\w ./-]*\w)?$/.test(text) && !/^null$/i.test(text)) return text;
  return /[\p{Cc}\u2028\u2029]/u.test(text) ? JSON.stringify(text) : `'${text.replaceAll("'", "''")}'`;
}
