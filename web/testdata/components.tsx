// A page of the shared components alone, for their tests. Its table repeats the given cases up to any length.

import { useState } from "preact/hooks";
import { CaseBrowser } from "../src/components/case-browser";
import { RunOverview } from "../src/components/overview";
import { mount, pageData, TopBar } from "../src/components/page";
import { Card } from "../src/components/parts";
import { TrendPlot } from "../src/components/plots";
import { onlyQuery, setParams, useParams } from "../src/components/url";
import type { Case, CaseSource, Overview, Row } from "../src/model";

const { cases, rows, overview, total } = pageData<{ cases: Case[]; rows: Row[]; overview: Overview; total: number }>();

const source: CaseSource = {
  async page(query, offset, limit) {
    if (query.search === "refuse") throw new Error("the source refused");
    // An answer that comes after the next one must be dropped.
    if (query.search === "slow") await new Promise((resolve) => addEventListener("release", resolve));
    const matching = query.search ? query.search.length : total;
    const numbers = Array.from({ length: Math.max(0, Math.min(limit, matching - offset)) }, (_, i) => offset + i);
    return { total: matching, rows: numbers.map((n) => ({ ...rows[n % rows.length], key: String(n) })) };
  },
  place: async (_, key) => Number(key),
  case: async (key) => ({ ...cases[Number(key) % cases.length], key }),
};

function Components() {
  const [selection, setSelection] = useState(new Set<string>());
  if (!useParams()[0].has("overview")) {
    const ticked = <span id="ticked">{[...selection].join(" ")}</span>;
    return (
      <main class="fill">
        <CaseBrowser source={source} overview={overview} selection={selection} onSelection={setSelection} notice={ticked} />
      </main>
    );
  }
  const points = Object.entries(overview.summary.groups ?? {}).map(([name, { pass_rate, interval }]) => {
    return { name, rate: pass_rate, low: interval[0], high: interval[1], href: "#" };
  });
  return (
    <main class="page">
      <RunOverview overview={overview} onFilter={(query) => setParams({ ...onlyQuery(query), overview: undefined })} />
      <Card title="Trend">
        <TrendPlot label="Trend" points={points} />
      </Card>
    </main>
  );
}

mount([<TopBar name="components" />, <Components />]);
