// The page of `assay view`.

import { mount, TopBar } from "../components/page";
import "./view.css";
import { decided } from "../components/format";
import { RunOverview } from "../components/overview";
import { Badge, Card, Tabs } from "../components/parts";
import { CostPlot, RatePlot } from "../components/plots";
import { Inline, visible } from "../components/text";
import { onlyQuery, setParams, useParams } from "../components/url";
import { Cases } from "./cases";
import { Comparison, SidePickers, sides } from "./comparison";
import { Notices } from "./notices";
import { type Run, runs, useDescribed } from "./runs";

const tabs: [string, string][] = [
  ["overview", "Overview"],
  ["cases", "Cases"],
];
if (sides.length > 1) tabs.push(["compare", "Compare"]);

function Viewer() {
  const [params] = useParams();
  const tab = tabs.find(([name]) => name === params.get("tab"))?.[0] ?? (runs.length > 1 ? "compare" : "cases");
  const run = runs[Number(params.get("run") ?? runs.length - 1)] ?? runs[0];
  // A key means something else on each tab, and a variant's filter would hide the other side.
  const go = (name: string) => setParams({ tab: name, case: undefined, ...(name === "compare" && { variant: undefined }) });
  return (
    <>
      <TopBar name="view">
        <Tabs label="View" options={tabs} value={tab} onChange={go} />
        {tab === "compare" ? <SidePickers /> : <RunPicker run={run} />}
      </TopBar>
      {tab === "compare" ? <Comparison /> : <OneRun key={run.id} listed={run} tab={tab} />}
    </>
  );
}

function RunPicker({ run }: { run: Run }) {
  const { summary, headline } = run.overview;
  const choose = (index: string) => setParams({ run: index, case: undefined });
  return (
    <>
      {runs.length === 1 ? (
        <b>
          <Inline value={run.name} />
        </b>
      ) : (
        <select name="run" aria-label="Run" value={runs.indexOf(run)} onChange={(event) => choose(event.currentTarget.value)}>
          {runs.map(({ name }, index) => (
            <option value={index}>{visible(name)}</option>
          ))}
        </select>
      )}
      <span class="dim">
        <Badge tone={summary.state} /> <Inline value={headline} limit={1000} />
      </span>
    </>
  );
}

function OneRun({ listed, tab }: { listed: Run; tab: string }) {
  const run = useDescribed(listed);
  if (tab === "cases") return <Cases run={run} />;
  return (
    <main class="page">
      <Notices run={run} withFault={false} />
      <RunOverview overview={run.overview} onFilter={(query) => setParams({ ...onlyQuery(query), mark: undefined, tab: "cases" })} />
      {runs.length > 1 && <AllRuns />}
    </main>
  );
}

function AllRuns() {
  const points = runs
    .filter(({ overview }) => decided(overview.summary) > 0)
    .map(({ name, overview: { summary } }) => {
      const [low, high] = summary.interval;
      return { name, rate: summary.pass_rate, low, high, cost: summary.cost };
    });
  const priced = points.flatMap(({ cost, ...point }) => (typeof cost === "number" ? [{ ...point, cost }] : []));
  if (points.length === 0) return null;
  return (
    <Card id="runs" title="All runs">
      <div class="body">
        <RatePlot label="Each run's pass rate" rates={points} />
        {priced.length > 1 && <CostPlot label="Each run's pass rate against its cost" points={priced} />}
      </div>
    </Card>
  );
}

mount(<Viewer />);
