import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../../../wasm/js/assay.js";
import { change, isReadOnly, start } from "./client";
import { completeFrom } from "./completion";
import type { View } from "./session";

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "2px solid var(--accent-soft)", outlineOffset: "-2px" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-content:focus-visible": { outline: "none" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--dim)", paddingLeft: "6px" },
  ".cm-tooltip, .cm-panels": { border: "1px solid var(--line)", borderRadius: "6px", background: "var(--panel)", color: "var(--text)" },
  ".cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
  ".cm-lintRange-error": { background: "none", textDecoration: "underline wavy var(--fail)" },
});

const colours = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), color: "var(--accent)" },
  { tag: tags.string, color: "var(--pass)" },
  { tag: [tags.comment, tags.punctuation], color: "var(--dim)" },
]);

/** Marks a change that the worker made, which it need not be told of. */
const fromWorker = Annotation.define<true>();

// The editor has no history of its own: the page's covers the suite and the cases alike.
function newEditor(parent: HTMLElement): EditorView {
  return new EditorView({
    parent,
    extensions: [
      [lineNumbers(), yaml(), theme, syntaxHighlighting(colours), EditorView.lineWrapping, EditorState.readOnly.of(isReadOnly)],
      autocompletion({
        override: [completeFrom(start.schema)],
        icons: false,
        activateOnCompletion: (chosen) => chosen.apply !== undefined,
      }),
      keymap.of([...defaultKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The suite, in YAML", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(fromWorker))) change("typeSuite", state.doc.toString());
      }),
    ],
  });
}

/** Replaces only what differs, and puts the cursor there. */
function setText(editor: EditorView, text: string) {
  const old = editor.state.doc.toString();
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  while (from < shorter && old[from] === text[from]) from++;
  let kept = 0;
  while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  editor.dispatch({
    changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
    selection: { anchor: text.length - kept },
    scrollIntoView: editor.hasFocus,
    annotations: fromWorker.of(true),
  });
}

function rangeOf(doc: Text, { line, column }: Problem): { from: number; to: number } {
  const at = doc.line(Math.min(Math.max(line, 1), doc.lines));
  // The engine counts characters, and the editor UTF-16 units.
  const offset = [...at.text].slice(0, Math.max(column - 1, 0)).join("").length;
  const size = at.text.slice(offset).match(/^('[^']*'|"[^"]*"|\w+|\S)/)?.[0].length ?? 0;
  return { from: at.from + offset, to: at.from + offset + size };
}

function textOf({ message, hint }: Problem): string {
  return hint ? `${message}\n${hint}` : message;
}

/** The suite's editor, and the list of its problems. Tab leaves it, as it does any other field. */
export function Editor({ view: { suite, version, problems } }: { view: View }) {
  const parent = useRef<HTMLDivElement>(null);
  const made = useRef<EditorView>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the number stands for the suite and its problems
  useLayoutEffect(() => {
    made.current ??= newEditor(parent.current as HTMLElement);
    const editor = made.current;
    if (version.typedIn !== "suite") setText(editor, suite);
    const diagnostics = problems.map((problem) => ({
      ...rangeOf(editor.state.doc, problem),
      severity: "error" as const,
      message: textOf(problem),
    }));
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [version.number]);

  const goTo = (problem: Problem) => {
    const editor = made.current as EditorView;
    editor.dispatch({ selection: { anchor: rangeOf(editor.state.doc, problem).from }, scrollIntoView: true });
    editor.focus();
  };
  return (
    <>
      <div id="editor" ref={parent} />
      <div id="problems">
        {problems.map((problem) => (
          <button type="button" onClick={() => goTo(problem)}>
            <b>Line {Math.max(problem.line, 1)}: </b>
            {textOf(problem)}
          </button>
        ))}
      </div>
    </>
  );
}
