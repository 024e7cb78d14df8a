// Any two of the runs and their variants, side by side.

import { useCallback, useMemo } from "preact/hooks";
import type { ComparisonOverview, PairedSource } from "../comparison";
import type { Outline } from "../components/columns";
import { own } from "../components/format";
import { useLoaded } from "../components/hooks";
import { fetchJSON, httpSource } from "../components/http";
import { Empty, Notice } from "../components/parts";
import { SideBySide } from "../components/side-by-side";
import { Inline, visible } from "../components/text";
import { setParams, useParams } from "../components/url";
import { Notices } from "./notices";
import { type Run, runs, urlOf, useDescribed } from "./runs";

/** A whole run, or one of its variants. */
interface Side {
  /** What the address calls it. */
  key: string;
  name: string;
  run: Run;
  variant: string;
}

function sidesOf(run: Run, index: number): Side[] {
  const variants = Object.keys(run.overview.summary.variants ?? {}).map((variant) => ({
    key: `${index}/${variant}`,
    name: runs.length > 1 ? `${run.name}: ${variant}` : variant,
    run,
    variant,
  }));
  const whole = { key: String(index), name: run.name, run, variant: "" };
  return runs.length > 1 ? [whole, ...variants] : variants;
}

export const sides = runs.flatMap(sidesOf);

/** By default they are the first run and the last, or one run's first variant and its last. */
function useSides(): [Side, Side] {
  const [params] = useParams();
  const usual = sides.filter(({ variant }) => runs.length === 1 || !variant);
  const named = (letter: string) => sides.find(({ key }) => key === params.get(letter));
  return [named("a") ?? usual[0], named("b") ?? usual[usual.length - 1]];
}

export function SidePickers() {
  const [a, b] = useSides();
  const choose = (keyA: string, keyB: string) => setParams({ a: keyA, b: keyB, case: undefined, variant: undefined });
  const picker = (letter: string, side: Side, onChange: (key: string) => void) => (
    <label class="side">
      {letter.toUpperCase()}
      <select name={letter} value={side.key} onChange={(event) => onChange(event.currentTarget.value)}>
        {sides.map(({ key, name }) => (
          <option value={key}>{visible(name)}</option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      {picker("a", a, (key) => choose(key, b.key))}
      {picker("b", b, (key) => choose(a.key, key))}
      <button type="button" name="swap" class="quiet" onClick={() => choose(b.key, a.key)}>
        Swap
      </button>
    </>
  );
}

export function Comparison() {
  const [a, b] = useSides();
  return <Compared key={JSON.stringify([a.key, b.key])} a={a} b={b} />;
}

function outlineOf({ overview }: Run, variant: string): Outline {
  const outcome = own(overview.summary.variants, variant);
  return outcome ? { ...overview, summary: { ...outcome, format: overview.summary.format } } : overview;
}

function Compared({ a, b }: { a: Side; b: Side }) {
  const [runA, runB] = [useDescribed(a.run), useDescribed(b.run)];
  const both = String(new URLSearchParams({ a: a.run.id, a_variant: a.variant, b: b.run.id, b_variant: b.variant }));
  const { value, error } = useLoaded((signal) => fetchJSON<ComparisonOverview>(`comparison?${both}`, { signal }), []);
  const pairs: PairedSource = useCallback((change) => httpSource(`comparison/cases?${both}&${new URLSearchParams({ change })}`), [both]);
  const [sourceA, sourceB] = useMemo(() => [a, b].map(({ run }) => httpSource(urlOf(run.id, "/cases"))), [a, b]);
  return (
    <main class="fill">
      <Notices run={runA} />
      {a.run !== b.run && <Notices run={runB} />}
      {error && (
        <Notice tone="fail">
          <Inline value={error} limit={2000} />
        </Notice>
      )}
      {!value && !error && <Empty>Pairing the cases…</Empty>}
      {value && (
        <SideBySide
          comparison={value}
          pairs={pairs}
          a={{ name: a.name, source: sourceA }}
          b={{ name: b.name, source: sourceB, overview: outlineOf(runB, b.variant) }}
        />
      )}
    </main>
  );
}
