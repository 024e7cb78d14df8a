// The controls that make a query. They show only what the query holds, so they cannot disagree with the table.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Query } from "../model";
import type { Outline } from "./columns";
import { number } from "./format";
import { visible } from "./text";
import type { SetParams } from "./url";

type Option = [value: string, title: string];

interface ChoiceProps {
  name: string;
  /** What is being chosen, as in "Any check". */
  noun: string;
  options: Option[];
  value?: string;
  onChange: SetParams;
}

/** A filter with a list of values. It is left out where there is nothing to choose. */
export function Choice({ name, noun, options, value = "", onChange }: ChoiceProps) {
  const isListed = value === "" || options.some(([option]) => option === value);
  const listed: Option[] = isListed ? options : [[value, visible(value)], ...options];
  if (listed.length === 0) return null;
  return (
    <select
      name={name}
      class={value ? "set" : undefined}
      aria-label={`Filter by ${noun}`}
      value={value}
      onChange={(event) => onChange({ [name]: event.currentTarget.value })}
    >
      <option value="">Any {noun}</option>
      {listed.map(([option, title]) => (
        <option key={option} value={option}>
          {title}
        </option>
      ))}
    </select>
  );
}

const pauseMilliseconds = 150;

function Search({ value = "", onChange }: { value?: string; onChange: SetParams }) {
  /** What has been typed, until a pause makes it the query. */
  const [draft, setDraft] = useState<string>();
  const timer = useRef(0);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const onInput = (search: string) => {
    setDraft(search);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      // One step back undoes the whole search, and not one letter of it.
      onChange({ search }, value && search ? "replace" : "push");
      setDraft(undefined);
    }, pauseMilliseconds);
  };
  return (
    <input
      type="search"
      name="search"
      aria-label="Search cases"
      aria-keyshortcuts="/"
      placeholder="Search"
      spellcheck={false}
      autocomplete="off"
      value={draft ?? value}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

const verdicts: Option[] = [
  ["unpassed", "Did not pass"],
  ["fail", "Fail"],
  ["error", "Error"],
  ["pass", "Pass"],
  ["relaxed", "Relaxed pass"],
  ["skipped", "Skipped"],
  ["measured", "Measured"],
];

/** A search finds the groups past these. */
const maxOptions = 2000;

function named(names: string[]): Option[] {
  return names
    .filter(Boolean)
    .slice(0, maxOptions)
    .map((name) => [name, visible(name)]);
}

function causeOptions({ causes = [] }: Outline, check: string | undefined): Option[] {
  const counts = new Map<string, number>();
  for (const cause of causes) {
    if (!check || cause.check === check) counts.set(cause.text, (counts.get(cause.text) ?? 0) + cause.count);
  }
  return [...counts].map(([text, count]) => [text, `${visible(text)} (${number(count)})`]);
}

export function CaseFilters({ outline, query, onChange }: { outline: Outline; query: Query; onChange: SetParams }) {
  const { search, check, verdict, cause, group, variant } = query;
  const { checks, summary, group_by } = outline;
  const isFiltered = Boolean(search || check || verdict || cause || group || variant);
  // A check alone lists the cases that did not pass it, and the control must say so.
  const impliesUnpassed = check && !cause;
  const clear = () => onChange({ search: "", check: "", verdict: "", cause: "", group: "", variant: "" });
  const chooseVerdict: SetParams = (changes) => onChange(changes.verdict || !impliesUnpassed ? changes : { ...changes, check: "" });
  return (
    <>
      <Search value={search} onChange={onChange} />
      <Choice name="check" noun="check" options={named(checks)} value={check} onChange={onChange} />
      <Choice
        name="verdict"
        noun="verdict"
        options={verdicts}
        value={verdict ?? (impliesUnpassed ? "unpassed" : "")}
        onChange={chooseVerdict}
      />
      <Choice name="cause" noun="error" options={causeOptions(outline, check)} value={cause} onChange={onChange} />
      <Choice
        name="group"
        noun={visible(group_by ?? "group")}
        options={named(outline.groups ?? Object.keys(summary?.groups ?? {}))}
        value={group}
        onChange={onChange}
      />
      <Choice name="variant" noun="variant" options={named(Object.keys(summary?.variants ?? {}))} value={variant} onChange={onChange} />
      {isFiltered && (
        <button type="button" name="clear" class="quiet" onClick={clear}>
          Clear
        </button>
      )}
    </>
  );
}
