// report.html: a run's overview, and as many of its cases as the file holds.

import "../components/base.css";
import { CaseBrowser } from "../components/case-browser";
import { count, number } from "../components/format";
import { RunOverview } from "../components/overview";
import { mount, pageData, TopBar } from "../components/page";
import { Tabs } from "../components/parts";
import { Inline } from "../components/text";
import { onlyQuery, setParams, useParams } from "../components/url";
import { memorySource } from "../memory";
import type { Case, Overview } from "../model";

/** What internal/results/report/html.go writes. */
interface ReportData {
  overview: Overview;
  /** Those that did not pass come first. */
  cases: Case[];
  /** How many of the run's cases are not here. */
  lacking: number;
}

const { overview, cases, lacking } = pageData<ReportData>();
const source = memorySource(cases, lacking, overview.summary.groups);
const lackedUnpassed =
  overview.summary.failed + overview.summary.errors - cases.filter(({ status }) => status === "fail" || status === "error").length;

function lackingText() {
  const which = lackedUnpassed > 0 ? `${number(lackedUnpassed)} of them did not pass` : "none of them is a failure or an error";
  return (
    <>
      This file lacks {count(lacking, "case")}, and cannot search them; {which}. For every case, run <code>assay view</code> on the results
      folder.
    </>
  );
}

function Report() {
  const [params] = useParams();
  const tab = params.get("tab") === "cases" ? "cases" : "overview";
  const tabs = [
    ["overview", "Overview"],
    ["cases", "Cases"],
  ] as const;
  return (
    <>
      <TopBar name="report">
        <Tabs label="Show" options={tabs} value={tab} onChange={(chosen) => setParams({ tab: chosen })} />
        <span class="dim clip grow">
          <Inline value={overview.title} />
        </span>
      </TopBar>
      {tab === "cases" ? (
        <main class="fill">
          <CaseBrowser source={source} overview={overview} lacking={lackingText} />
        </main>
      ) : (
        <main class="page">
          <RunOverview overview={overview} onFilter={(query) => setParams({ ...onlyQuery(query), tab: "cases" })} />
        </main>
      )}
    </>
  );
}

mount(<Report />);
