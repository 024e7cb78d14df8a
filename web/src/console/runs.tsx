// The lists of runs and of tests.

import { Card } from "../components/parts";
import { Inline } from "../components/text";
import { address, type Run } from "./api";
import { useAnswer } from "./hooks";
import {
  CommitSearch,
  datasetOf,
  historyHref,
  Name,
  Older,
  passedOf,
  Rate,
  Revision,
  runHref,
  Shown,
  StateBadge,
  Table,
  useListParameters,
  when,
} from "./parts";

function RunList({ url, label, linkOf }: { url: string; label: string; linkOf: (run: Run) => string }) {
  const link = (run: Run) => (
    <a href={linkOf(run)}>
      <Name value={run.outcome.name} />
    </a>
  );
  return (
    <Shown loaded={useAnswer<Run[]>(url)}>
      {(runs) => (
        <>
          <Table
            label={label}
            items={runs}
            empty="There are no runs here. assay ci records them."
            columns={[
              ["Verdict", ({ outcome }) => <StateBadge state={outcome.state} />],
              ["Test", link],
              ["Pass rate", ({ outcome }) => <Rate outcome={outcome} />],
              ["Cases", ({ outcome }) => passedOf(outcome)],
              ["Dataset", ({ outcome }) => <Inline value={datasetOf(outcome)} />],
              ["Agent", ({ agent }) => <Inline value={agent} limit={30} />],
              ["Revision", ({ revision }) => <Revision value={revision} />],
              ["When", ({ created }) => when(created)],
            ]}
          />
          <Older items={runs} />
        </>
      )}
    </Shown>
  );
}

export function RunsPage() {
  return (
    <main class="page">
      <Card id="runs" title="Runs" actions={<CommitSearch />}>
        <RunList url={address(["runs"], useListParameters("revision"))} label="Runs" linkOf={runHref} />
      </Card>
    </main>
  );
}

export function TestsPage() {
  return (
    <main class="page">
      <Card id="tests" title="Tests" actions={<span class="dim">Each with its newest run. Open one for its rate over revisions.</span>}>
        <RunList url={address(["tests"], useListParameters())} label="Tests" linkOf={historyHref} />
      </Card>
    </main>
  );
}
