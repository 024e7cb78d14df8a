// One test's rate over revisions.

import { useState } from "preact/hooks";
import { decided, figuresOf, own } from "../components/format";
import { Card, Empty } from "../components/parts";
import { TrendPlot } from "../components/plots";
import { Inline, visible } from "../components/text";
import { useParams } from "../components/url";
import { address, type Run } from "./api";
import { useAnswer } from "./hooks";
import {
  compareHref,
  datasetOf,
  Name,
  Older,
  passedOf,
  Rate,
  Revision,
  revisionText,
  runHref,
  Shown,
  StateBadge,
  Table,
  useListParameters,
  when,
} from "./parts";

export function HistoryPage({ agent, name }: { agent: string; name: string }) {
  const history = useAnswer<Run[]>(address(["runs"], { ...useListParameters(), agent, name }));
  return (
    <main class="page">
      <div class="title">
        <h2>
          <Name value={name} />
        </h2>
        <span class="dim">
          <Inline value={agent || "no agent"} limit={60} />
        </span>
      </div>
      <Shown loaded={history}>
        {(runs) => (
          <>
            <Trend runs={runs} />
            <History runs={runs} />
          </>
        )}
      </Shown>
    </main>
  );
}

function Trend({ runs }: { runs: Run[] }) {
  const [params, setParams] = useParams();
  const check = params.get("check") ?? "";
  const checks = [...new Set(runs.flatMap(({ outcome }) => Object.keys(outcome.checks)))];
  const points = runs.toReversed().flatMap((run) => {
    const counts = check ? own(run.outcome.checks, check) : run.outcome;
    if (!counts || decided(counts) === 0) return [];
    const [low, high] = counts.interval;
    const href = check ? `${runHref(run)}?${new URLSearchParams({ check })}` : runHref(run);
    return [{ name: revisionText(run.revision), rate: counts.pass_rate, low, high, href }];
  });
  const choice = (
    <select name="check" aria-label="Check" value={check} onChange={(event) => setParams({ check: event.currentTarget.value })}>
      <option value="">Whole cases</option>
      {checks.map((name) => (
        <option value={name}>{visible(name)}</option>
      ))}
    </select>
  );
  return (
    <Card id="trend" title="Pass rate over revisions, with 95% intervals" actions={choice}>
      {points.length > 0 ? <TrendPlot label="Pass rate over revisions" points={points} /> : <Empty>No run here has a pass rate.</Empty>}
    </Card>
  );
}

/** Says what else changed since the run before, since that too can move a rate. */
function changesSince(before: Run | undefined, { outcome }: Run): string {
  const changes = [];
  if (before && before.outcome.version !== outcome.version) changes.push("the dataset");
  if (before && before.outcome.suite_digest !== outcome.suite_digest) changes.push("the suite");
  return changes.join(" and ");
}

function History({ runs }: { runs: Run[] }) {
  const check = useParams()[0].get("check") ?? "";
  const [chosen, setChosen] = useState<Run[]>([]);
  const isChosen = (run: Run) => chosen.some(({ number }) => number === run.number);
  const toggle = (run: Run) => setChosen(isChosen(run) ? chosen.filter(({ number }) => number !== run.number) : [...chosen.slice(-1), run]);
  const [older, newer] = chosen.toSorted((a, b) => a.number - b.number);
  const compare = newer ? (
    <a id="compare" href={compareHref(older, newer)}>
      Compare <Revision value={older.revision} /> with <Revision value={newer.revision} />
    </a>
  ) : (
    <span class="dim">Tick two runs to compare them.</span>
  );
  const box = (run: Run) => (
    <input
      type="checkbox"
      aria-label={`Compare ${visible(revisionText(run.revision))}`}
      checked={isChosen(run)}
      onChange={() => toggle(run)}
    />
  );
  const link = (run: Run) => (
    <a href={runHref(run)}>
      <Revision value={run.revision} />
    </a>
  );
  const alsoChanged = (run: Run, place: number) => changesSince(runs[place + 1], run);
  const scoresOf = ({ outcome }: Run) => figuresOf(own(outcome.checks, check)?.metrics).join(", ");
  return (
    <Card id="history" title="Runs" actions={compare}>
      <Table
        label="Runs of the test"
        items={runs}
        empty="There are no runs of this test."
        columns={[
          ["", box],
          ["Verdict", ({ outcome }) => <StateBadge state={outcome.state} />],
          ["Revision", link],
          ["Pass rate", ({ outcome }) => <Rate outcome={outcome} />],
          ["Cases", ({ outcome }) => passedOf(outcome)],
          runs.some(scoresOf) && [`Scores of ${visible(check, 30)}`, scoresOf],
          ["Dataset", ({ outcome }) => <Inline value={datasetOf(outcome)} />],
          runs.some(alsoChanged) && ["Also changed", alsoChanged],
          ["When", ({ created }) => when(created)],
          ["", (run, place) => runs[place + 1] && <a href={compareHref(runs[place + 1], run)}>Changes</a>],
        ]}
      />
      <Older items={runs} />
    </Card>
  );
}
