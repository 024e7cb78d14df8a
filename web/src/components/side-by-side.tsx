// Two runs side by side: what changed in each check, and every case, regressions first.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { type Change, type ChangeKind, type ComparisonOverview, changeKinds, type PairedRow, type PairedSource } from "../comparison";
import type { CaseSource, Row } from "../model";
import { CaseBrowser, LoadedCase } from "./case-browser";
import { Choice } from "./case-filters";
import type { Column, Outline } from "./columns";
import { count, number, percent, scoreText } from "./format";
import { Badge, Empty, Scroller } from "./parts";
import { Inline } from "./text";
import { setParams, useParams } from "./url";
import "./side-by-side.css";

export interface Side {
  name: string;
  /** Only its `case` is used. */
  source: CaseSource;
}

interface SideBySideProps {
  comparison: ComparisonOverview;
  /** A new function reloads the rows, so keep it in useCallback. */
  pairs: PairedSource;
  a: Side;
  b: Side & { overview: Outline };
}

const kinds: Record<ChangeKind, { title: string; tone?: string }> = {
  regressed: { title: "regressed", tone: "fail" },
  new_failure: { title: "new failure", tone: "fail" },
  undecided: { title: "error", tone: "error" },
  other_input: { title: "other input", tone: "error" },
  removed: { title: "only in A" },
  improved: { title: "improved", tone: "pass" },
  added: { title: "only in B" },
  unchanged: { title: "same" },
};

/** It goes in a `main.fill`. The kind of change that is listed is `change` in the address. */
export function SideBySide({ comparison, pairs, a, b }: SideBySideProps) {
  const [params] = useParams();
  const change = params.get("change") ?? "";
  const source = useMemo(() => pairs(change), [pairs, change]);
  const options = changeKinds.flatMap((kind): [string, string][] => {
    const cases = comparison.kinds[kind];
    return cases ? [[kind, `${kinds[kind].title} (${number(cases)})`]] : [];
  });
  return (
    <>
      <Summary comparison={comparison} isReading={params.has("case")} />
      <CaseBrowser
        source={source}
        overview={b.overview}
        arrange={(columns) => arrange(columns, b.overview)}
        filters={<Choice name="change" noun="change" options={options} value={change} onChange={setParams} />}
        renderCase={(key, controls) => <Pair caseKey={key} a={a} b={b} controls={controls} />}
      />
    </>
  );
}

const changeColumn: Column = {
  key: "change",
  title: "change",
  width: 6.5,
  cell: (row) => {
    const { title, tone } = kinds[(row as PairedRow).change];
    return tone ? <Badge tone={tone}>{title}</Badge> : <span class="dim">{title}</span>;
  },
};

function arrange(columns: Column[], { summary }: Outline): Column[] {
  // Where a side is one variant, every row would name it.
  const [id, ...rest] = columns.filter(({ key }) => key !== "variant" || !summary || summary.variants);
  const isOutcome = ({ key }: Column) => key === "verdict" || key.startsWith("check ");
  return [id, changeColumn, ...rest.map((column) => (isOutcome(column) ? fromAToB(column) : column))];
}

/** Shows A's outcome before B's, where they differ. */
function fromAToB(column: Column): Column {
  const check = column.key.slice("check ".length);
  const outcomeOf = (row: Row | undefined) => (column.key === "verdict" ? row : row?.cells.find((cell) => cell.check === check));
  const cell = (row: Row) => {
    const before = outcomeOf((row as PairedRow).a);
    const after = outcomeOf(row);
    if (!before || !after) return column.cell(row);
    const score = "score" in before && "score" in after && before.score !== after.score ? before.score : undefined;
    if (before.status === after.status && score === undefined) return column.cell(row);
    return (
      <>
        <span class="dim small">{before.status === after.status ? scoreText(score ?? 0) : before.status} → </span>
        {column.cell(row)}
      </>
    );
  };
  return { ...column, width: Math.max(column.width, 9), cell };
}

interface PairProps {
  caseKey: string;
  a: Side;
  b: Side;
  controls: ComponentChildren;
}

function Pair({ caseKey, a, b, controls }: PairProps) {
  const [keyA, keyB] = caseKey.split(":");
  return (
    <div class="side-by-side">
      <Half letter="A" side={a} caseKey={keyA} />
      <Half letter="B" side={b} caseKey={keyB} controls={controls} />
    </div>
  );
}

interface HalfProps {
  letter: string;
  side: Side;
  caseKey?: string;
  controls?: ComponentChildren;
}

function Half({ letter, side, caseKey, controls }: HalfProps) {
  const title = (
    <>
      {letter}: <Inline value={side.name} />
    </>
  );
  return (
    <section class="half" aria-label={`Run ${letter}`}>
      {caseKey ? (
        <LoadedCase source={side.source} caseKey={caseKey} title={title} controls={controls} />
      ) : (
        <div class="case">
          <div class="heading">
            <h2 class="clip">{title}</h2>
            <span class="grow" />
            {controls}
          </div>
          <Empty>This run does not have the case.</Empty>
        </div>
      )}
    </section>
  );
}

function Summary({ comparison, isReading }: { comparison: ComparisonOverview; isReading: boolean }) {
  const { state, reason, notes } = comparison;
  const changes = comparison.changes.filter(({ pairs, scores }) => pairs > 0 || scores);
  const counts = changeKinds.flatMap((kind) => {
    const cases = comparison.kinds[kind];
    return cases ? [`${number(cases)} ${kinds[kind].title}`] : [];
  });
  return (
    <details class="card comparison" open={!isReading}>
      <summary>
        <Badge tone={state} /> <b>{reason.split(";")[0]}</b> <span class="dim">{counts.join(" · ")}</span>
        {notes.length > 0 && <Badge tone="error">{count(notes.length, "note")}</Badge>}
      </summary>
      <Scroller label="Changes by check">
        {notes.length > 0 && (
          <ul class="notes">
            {notes.map((note) => (
              <li>
                <Inline value={note} limit={1000} />
              </li>
            ))}
          </ul>
        )}
        <table hidden={changes.length === 0}>
          <thead>
            <tr>
              <th>check</th>
              {["pairs", "A", "B", "change", "95% interval", "worse", "better", "p"].map((title) => (
                <th class="number">{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {changes.map((change) => (
              <ChangeRows change={change} />
            ))}
          </tbody>
        </table>
      </Scroller>
    </details>
  );
}

function signed(text: string): string {
  return text.startsWith("-") ? text.replace("-", "−") : `+${text}`;
}

function points(difference: number): string {
  return signed((difference * 100).toFixed(1));
}

function ChangeRows({ change }: { change: Change }) {
  const { check, pairs, interval, p_value, scores } = change;
  const name = check === undefined ? <b>whole case</b> : <Inline value={check} />;
  const cells = (texts: string[]) => texts.map((text) => <td class="number">{text}</td>);
  return (
    <>
      {pairs > 0 && (
        <tr>
          <th scope="row">{name}</th>
          {cells([number(pairs), percent(change.pass_rate_a), percent(change.pass_rate_b), `${points(change.difference)} points`])}
          {cells([interval.map(points).join(" to "), number(change.regressed), number(change.improved)])}
          {cells([p_value < 0.001 ? "<0.001" : p_value.toFixed(3)])}
        </tr>
      )}
      {scores && (
        <tr>
          <th scope="row">
            {name} <span class="dim">mean score</span>
          </th>
          {cells([number(scores.pairs), scoreText(scores.mean_a), scoreText(scores.mean_b), signed(scoreText(scores.difference))])}
          {cells([scores.interval?.map((end) => signed(scoreText(end))).join(" to ") ?? ""])}
          {cells([`${number(scores.lower)} lower`, `${number(scores.higher)} higher`, ""])}
        </tr>
      )}
    </>
  );
}
