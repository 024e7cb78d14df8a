// Completes keys and words from the suite file's JSON Schema.

import type { CompletionSource } from "@codemirror/autocomplete";
import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/yaml";
import type { Schema } from "./start";
import { keyOf, pairOf, textOf, valueIn } from "./yaml";

/** Returns the schema of the value that a node of the syntax tree lies in. */
function schemaAt(root: Schema, source: string, node: SyntaxNode | null): Schema | undefined {
  if (!node) return root;
  const outer = schemaAt(root, source, node.parent);
  if (node.name === "Pair") return outer?.properties?.[keyOf(source, node)];
  if (node.name === "Item") return outer?.items;
  if (!outer?.anyOf || !node.name.endsWith("Mapping")) return outer;
  const type = textOf(source, valueIn(pairOf(source, node, "type")));
  return outer.anyOf.find((check) => check.properties?.type?.enum?.includes(type)) ?? { properties: { type: { anyOf: outer.anyOf } } };
}

export function completeFrom(root: Schema): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/\w*/) ?? { from: context.pos, text: "" };
    const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
    const isComment = /(^|\s)#/.test(before);
    const isWanted = word.text !== "" || context.explicit || before.endsWith(": ");
    if (isComment || !isWanted) return null;
    const isValue = /(:\s+|\[[^\]{}]*)$/.test(before);
    // Half-typed YAML has no useful tree, so this parses it with a finished word in that place.
    const source = context.state.sliceDoc(0, word.from) + (isValue ? "x" : "x: x") + context.state.sliceDoc(context.pos);
    const node = parser.parse(source).resolveInner(word.from + 1, -1);
    if (isValue) {
      const schema = schemaAt(root, source, node);
      const types = schema?.anyOf?.map((check) => ({ label: check.title ?? "", info: check.description }));
      const words = (schema?.type === "boolean" ? ["true", "false"] : (schema?.enum ?? schema?.items?.enum)) ?? [];
      return { from: word.from, options: types ?? words.map((word) => ({ label: String(word) })) };
    }
    const mapping = node.parent?.parent?.parent ?? null;
    const keys = Object.entries(schemaAt(root, source, mapping)?.properties ?? {}).filter(([key]) => !pairOf(source, mapping, key));
    return { from: word.from, options: keys.map(([label, { description }]) => ({ label, info: description, apply: `${label}: ` })) };
  };
}
