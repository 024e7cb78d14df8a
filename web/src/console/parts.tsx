// What the console's pages have in common.

import type { ComponentChildren } from "preact";
import { count, decided, messageOf, number, percent } from "../components/format";
import type { Loaded } from "../components/hooks";
import { HTTPError } from "../components/http";
import { Badge, Empty, Notice, Scroller, useFirst } from "../components/parts";
import { RateBar } from "../components/plots";
import { Inline } from "../components/text";
import { useParams } from "../components/url";
import type { Outcome, Run } from "./api";
import type { Action } from "./hooks";

/** Returns the address of one of the console's pages. */
export function href(...route: (string | number)[]): string {
  return `#${route.map(encodeURIComponent).join("/")}`;
}

export const runHref = (run: Run) => href("run", run.session_id, run.test);
export const historyHref = (run: Run) => href("test", run.agent, run.outcome.name);
export const compareHref = (a: Run, b: Run) => href("compare", a.session_id, a.test, b.session_id, b.test);

/** Shows what has been loaded, or why it has not. */
export function Shown<Value>({ loaded, children }: { loaded: Loaded<Value>; children: (value: Value) => ComponentChildren }) {
  if (loaded.error !== undefined) return <Failure failure={loaded.error} />;
  return loaded.value === undefined ? <Empty>Loading…</Empty> : children(loaded.value);
}

/** Says why something was refused, with the first of its problems. */
export function Failure({ failure }: { failure: unknown }) {
  const [problems, more] = useFirst(failure instanceof HTTPError ? failure.problems : [], 5);
  if (failure === undefined) return null;
  return (
    <Notice tone="fail">
      <p class="problem">
        <Inline value={messageOf(failure)} limit={5000} />
      </p>
      {problems.map((problem) => (
        <p class="problem">
          <Inline value={problem} limit={1000} />
        </p>
      ))}
      {more}
    </Notice>
  );
}

interface ActionButtonProps {
  action: Action;
  onPress?: () => Promise<unknown>;
  id?: string;
  class?: string;
  children: ComponentChildren;
}

/** Submits its form, unless it has `onPress`. It keeps the focus while busy, which a disabled button would lose. */
export function ActionButton({ action, onPress, children, ...attributes }: ActionButtonProps) {
  return (
    <button
      {...attributes}
      type={onPress ? "button" : "submit"}
      aria-disabled={action.busy}
      onClick={onPress && (() => action.run(onPress))}
    >
      {children}
    </button>
  );
}

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ComponentChildren }) {
  const submit = (event: Event) => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class="body" onSubmit={submit}>
      {children}
    </form>
  );
}

interface TableProps<Item> {
  label: string;
  items: Item[];
  /** A column that is false is left out. */
  columns: ([title: string, cell: (item: Item, place: number) => ComponentChildren] | false)[];
  /** What to say where there are no items. */
  empty?: ComponentChildren;
}

export function Table<Item>({ label, items, columns, empty }: TableProps<Item>) {
  if (items.length === 0) return <Empty>{empty}</Empty>;
  const shown = columns.filter((column) => column !== false);
  return (
    <Scroller label={label}>
      <table class="list">
        <thead>
          <tr>{shown.map(([title]) => (title ? <th>{title}</th> : <td />))}</tr>
        </thead>
        <tbody>
          {items.map((item, place) => (
            <tr>
              {shown.map(([, cell]) => (
                <td>{cell(item, place)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

const pageSize = 50;

/** Returns the parameters of a list's current page, which are in the address. */
export function useListParameters(...names: string[]): Record<string, string> {
  const [params] = useParams();
  return { limit: String(pageSize), ...Object.fromEntries(["before", ...names].map((name) => [name, params.get(name) ?? ""])) };
}

/** Turns the pages of a list that has the newest first. */
export function Older({ items }: { items: { number: number }[] }) {
  const [params, setParams] = useParams();
  const last = items.at(pageSize - 1);
  if (!last && !params.has("before")) return null;
  return (
    <div class="body actions">
      {params.has("before") && (
        <button type="button" onClick={() => setParams({ before: undefined })}>
          Newest
        </button>
      )}
      {last && (
        <button type="button" onClick={() => setParams({ before: String(last.number) })}>
          Older
        </button>
      )}
    </div>
  );
}

/** Narrows a list to the revisions that start with what is typed. */
export function CommitSearch() {
  const [params, setParams] = useParams();
  return (
    <input
      type="search"
      name="revision"
      placeholder="Find a commit"
      aria-label="Find a commit"
      value={params.get("revision") ?? ""}
      onInput={(event) => setParams({ revision: event.currentTarget.value.trim(), before: undefined }, "replace")}
    />
  );
}

export function StateBadge({ state }: { state: string }) {
  return <Badge tone={state === "exported" ? "pass" : state}>{state}</Badge>;
}

export function Problems({ problems }: { problems: string[] }) {
  if (problems.length === 0) return null;
  return (
    <Notice tone="error">
      {problems.map((problem) => (
        <p>
          <Inline value={problem} limit={1000} />
        </p>
      ))}
    </Notice>
  );
}

export function when(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export const shortHash = (hash: string) => hash.slice(0, 12);

/** Shortens a revision that is a commit's hash. */
export function revisionText(revision: string): string {
  return /^[0-9a-f]{13,}$/.test(revision) ? revision.slice(0, 7) : revision || "no revision";
}

export function Revision({ value }: { value: string }) {
  return (
    <code title={value}>
      <Inline value={revisionText(value)} limit={40} />
    </code>
  );
}

export function Name({ value }: { value: string }) {
  return <Inline value={value || "(no name)"} limit={60} />;
}

export function datasetOf({ dataset, version, superseded }: Outcome): string {
  if (!dataset) return "inline";
  return `${dataset}@${shortHash(version ?? "?")}${superseded ? " (not the newest)" : ""}`;
}

export function passedOf({ passed, measured, cases, errors }: Outcome): string {
  const counted = measured ? `${number(measured)} of ${number(cases)} measured` : `${number(passed)} of ${number(cases)} passed`;
  return errors > 0 ? `${counted}, ${count(errors, "error")}` : counted;
}

export function Rate({ outcome }: { outcome: Outcome }) {
  if (decided(outcome) === 0) return null;
  const [low, high] = outcome.interval;
  return (
    <span class="rate" title={`95% interval: ${percent(low)} to ${percent(high)}`}>
      <span>{percent(outcome.pass_rate)}</span>
      <RateBar rate={outcome.pass_rate} low={low} high={high} />
    </span>
  );
}
