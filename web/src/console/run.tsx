// One run: its cases, and its overview.

import { CaseBrowser } from "../components/case-browser";
import { unmetGates } from "../components/format";
import { useLoaded } from "../components/hooks";
import { httpSource } from "../components/http";
import { RunOverview } from "../components/overview";
import { Card, Tabs } from "../components/parts";
import { Inline } from "../components/text";
import { onlyQuery, useParams } from "../components/url";
import type { CaseSource, Overview } from "../model";
import { address, authorized, call, type Run, useAllows } from "./api";
import { useAnswer } from "./hooks";
import { compareHref, datasetOf, historyHref, href, Name, Problems, passedOf, Revision, Shown, StateBadge, when } from "./parts";
import { Checks } from "./sessions";

export interface OpenRun {
  run: Run;
  overview: Overview;
  source: CaseSource;
}

/** Takes a run's session, and its place there. */
export async function openRun(id: string[], signal: AbortSignal): Promise<OpenRun> {
  const [run, overview] = await Promise.all([
    call<Run>(address(["runs", ...id], { limit: "1" }), { signal }),
    call<Overview>(address(["runs", ...id, "overview"]), { signal }),
  ]);
  return { run, overview, source: httpSource(address(["runs", ...id, "cases"]), authorized()) };
}

export function RunPage({ run }: { run: string[] }) {
  const [params] = useParams();
  const showsOverview = params.get("tab") === "overview";
  return (
    <main class={showsOverview ? "page" : "fill"}>
      <Shown loaded={useLoaded((signal) => openRun(run, signal), [])}>{(open) => <Opened {...open} showsOverview={showsOverview} />}</Shown>
    </main>
  );
}

function Opened({ run, overview, source, showsOverview }: OpenRun & { showsOverview: boolean }) {
  const [, setParams] = useParams();
  const { outcome } = run;
  const maySeeSession = useAllows("ci:read");
  const earlier = useAnswer<Run[]>(address(["runs"], { agent: run.agent, name: outcome.name, before: String(run.number), limit: "1" }));
  const before = earlier.value?.[0];
  const tabs = [
    ["", "Cases"],
    ["overview", "Overview"],
  ] as const;
  return (
    <>
      <div class="title">
        <StateBadge state={outcome.state} />
        <h2>
          <Name value={outcome.name} />
        </h2>
        <Revision value={run.revision} />
        <span class="dim grow">
          <Inline value={[passedOf(outcome), datasetOf(outcome), when(run.created), run.agent || "no agent"].join(" · ")} limit={160} />
        </span>
        {before && (
          <a id="changes" href={compareHref(before, run)}>
            Changes since <Revision value={before.revision} />
          </a>
        )}
        <a href={historyHref(run)}>Trend</a>
        {maySeeSession && <a href={href("session", run.session_id)}>Session</a>}
        <Tabs label="View" options={tabs} value={showsOverview ? "overview" : ""} onChange={(tab) => setParams({ tab })} />
      </div>
      <Problems problems={showsOverview ? outcome.problems : [...outcome.problems, ...unmetGates(outcome.gates)]} />
      {showsOverview ? (
        <>
          <RunOverview overview={overview} onFilter={(query) => setParams({ ...onlyQuery(query), tab: undefined })} />
          <Card id="provenance" title="Who scored each check">
            <Checks outcome={outcome} />
          </Card>
        </>
      ) : (
        <CaseBrowser source={source} overview={overview} />
      )}
    </>
  );
}
