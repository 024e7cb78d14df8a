// Checks, groups or variants, each with its rate and its counts. A count leads to its cases.

import type { ComponentChildren } from "preact";
import type { Counts, Query, VerdictFilter } from "../model";
import { decided, number, onlyMeasures, percent } from "./format";
import { Scroller, useFirst } from "./parts";
import { RateBar } from "./plots";
import { Inline } from "./text";

export type OnFilter = (query: Query) => void;

/** A number of cases, which lists them when pressed. */
export function CountLink({ n, tone = "", query, onFilter }: { n: number; tone?: string; query: Query; onFilter?: OnFilter }) {
  if (n === 0) return <span class="dim">0</span>;
  if (!onFilter) return <span class={`count ${tone}`}>{number(n)}</span>;
  return (
    <button type="button" class={`count ${tone}`} title="Show these cases" onClick={() => onFilter(query)}>
      {number(n)}
    </button>
  );
}

export interface Figure<Entry> {
  title: string;
  /** A column where no entry has anything is left out. */
  cell: (entry: Entry) => ComponentChildren;
}

interface RateTableProps<Entry> {
  /** The member of a query that an entry's name is a value of. */
  by: "check" | "group" | "variant";
  title: string;
  entries: [name: string, entry: Entry][];
  figures?: Figure<Entry>[];
  gate?: number;
  onFilter?: OnFilter;
}

function RateCells({ counts, gate }: { counts: Counts; gate?: number }) {
  if (decided(counts) === 0) {
    return (
      <>
        <td class="dim no-rate" colSpan={2}>
          {onlyMeasures(counts) ? "measured only" : "applied to no case"}
        </td>
        <td class="interval" />
      </>
    );
  }
  const [low, high] = counts.interval;
  return (
    <>
      <td class="number">{percent(counts.pass_rate)}</td>
      <td class="chart">
        <RateBar rate={counts.pass_rate} low={low} high={high} gate={gate} />
      </td>
      <td class="number dim interval">
        {percent(low)} to {percent(high)}
      </td>
    </>
  );
}

export function RateTable<Entry extends Counts>({ by, title, entries, figures = [], gate, onFilter }: RateTableProps<Entry>) {
  const [shown, more] = useFirst(entries, 25);
  const hasSkipped = entries.some(([, entry]) => entry.skipped);
  const filled = figures.filter(({ cell }) => shown.some(([, entry]) => cell(entry)));
  const countCell = (name: string, n: number, verdict: VerdictFilter) => (
    <td class="number">
      <CountLink n={n} tone={verdict} query={{ [by]: name, verdict }} onFilter={name ? onFilter : undefined} />
    </td>
  );
  return (
    <Scroller label={`Rates by ${by}`}>
      <table class="rates">
        <thead>
          <tr>
            <th>
              <Inline value={title} />
            </th>
            <th class="number">pass rate</th>
            <td class="chart" />
            <th class="number interval">95% interval</th>
            <th class="number">passed</th>
            <th class="number">failed</th>
            <th class="number">errors</th>
            {hasSkipped && <th class="number">skipped</th>}
            {filled.map((figure) => (
              <th class="number">
                <Inline value={figure.title} limit={30} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map(([name, entry]) => (
            <tr key={name} data-name={name}>
              <th scope="row">{name ? <Inline value={name} /> : <span class="dim">(none)</span>}</th>
              <RateCells counts={entry} gate={gate} />
              {countCell(name, entry.passed, "pass")}
              {countCell(name, entry.failed, "fail")}
              {countCell(name, entry.errors, "error")}
              {hasSkipped && countCell(name, entry.skipped ?? 0, "skipped")}
              {filled.map(({ cell }) => (
                <td class="number">{cell(entry)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Scroller>
  );
}
