// CI sessions, and their exports.

import { useEffect } from "preact/hooks";
import { count, figuresOf, number, onlyMeasures, percent, unmetGates } from "../components/format";
import { Card, Notice } from "../components/parts";
import { Inline } from "../components/text";
import { address, call, type Outcome, type Session, useAllows } from "./api";
import { type Answer, useAction, useAnswer } from "./hooks";
import {
  ActionButton,
  CommitSearch,
  datasetOf,
  Failure,
  href,
  Name,
  Older,
  Problems,
  passedOf,
  Revision,
  Shown,
  StateBadge,
  Table,
  useListParameters,
  when,
} from "./parts";

const pollMilliseconds = 1000;

/** Asks again for as long as an export is under way. */
function useWhileExporting<Value>(answer: Answer<Value>, isExporting: boolean) {
  useEffect(() => {
    if (!isExporting || answer.loading) return;
    const timer = setTimeout(answer.reload, pollMilliseconds);
    return () => clearTimeout(timer);
  }, [isExporting, answer.loading, answer.reload]);
}

function Verdict({ session }: { session: Session }) {
  return <StateBadge state={session.pending ? "pending" : session.receipt.state} />;
}

function ExportState({ session: { receipt, exports, exporting } }: { session: Session }) {
  if (exporting) return <StateBadge state="pending" />;
  const recovered = receipt.export_state !== "exported" && exports.some((attempt) => attempt.state === "exported");
  return (
    <>
      <StateBadge state={receipt.export_state} /> {recovered && <span class="dim">exported later</span>}
    </>
  );
}

export function SessionsPage() {
  const sessions = useAnswer<Session[]>(address(["sessions"], useListParameters("revision")));
  useWhileExporting(sessions, sessions.value?.some(({ exporting }) => exporting) ?? false);
  return (
    <main class="page">
      <Card id="sessions" title="CI sessions" actions={<CommitSearch />}>
        <Shown loaded={sessions}>{(list) => <Sessions sessions={list} />}</Shown>
      </Card>
    </main>
  );
}

function Sessions({ sessions }: { sessions: Session[] }) {
  const byCommit = [...Map.groupBy(sessions, ({ receipt }) => receipt.revision).values()].flat();
  const isFirstOfCommit = (place: number) => byCommit[place - 1]?.receipt.revision !== byCommit[place].receipt.revision;
  return (
    <>
      <Table
        label="CI sessions"
        items={byCommit}
        empty="There are no sessions here. assay ci records them."
        columns={[
          ["Revision", ({ receipt }, place) => isFirstOfCommit(place) && <Revision value={receipt.revision} />],
          ["Verdict", (session) => <Verdict session={session} />],
          ["Session", ({ receipt }) => <a href={href("session", receipt.session_id)}>{receipt.session_id}</a>],
          ["Agent", ({ receipt }) => <Inline value={receipt.agent} limit={30} />],
          ["Tests", ({ receipt }) => count(receipt.tests.length, "test")],
          ["Export", (session) => <ExportState session={session} />],
          ["When", ({ receipt }) => when(receipt.created)],
        ]}
      />
      <Older items={sessions} />
    </>
  );
}

export function SessionPage({ id }: { id: string }) {
  const session = useAnswer<Session>(address(["sessions", id]));
  useWhileExporting(session, session.value?.exporting ?? false);
  return (
    <main class="page">
      <Shown loaded={session}>
        {(value) => (
          <>
            <Heading session={value} />
            {value.receipt.tests.map((outcome, place) => (
              <Test outcome={outcome} link={href("run", id, place)} />
            ))}
            <Exports session={value} reload={session.reload} />
          </>
        )}
      </Shown>
    </main>
  );
}

function Heading({ session }: { session: Session }) {
  const { receipt, pending } = session;
  const facts = [when(receipt.created), ...(pending ? [] : [`exit code ${receipt.exit_code}`]), receipt.agent || "no agent"];
  return (
    <>
      <div class="title">
        <Verdict session={session} />
        <h2>Session {receipt.session_id}</h2>
        <Revision value={receipt.revision} />
        <span class="dim">
          <Inline value={facts.join(" · ")} limit={120} />
        </span>
      </div>
      <p class="dim">The agent and the revision are what the job said of itself: attribution, not proof.</p>
      {pending ? <Notice>The verdict waits for MLflow to confirm the export.</Notice> : <Problems problems={receipt.problems} />}
    </>
  );
}

function Test({ outcome, link }: { outcome: Outcome; link: string }) {
  const name = <Name value={outcome.name} />;
  const notes = [passedOf(outcome), datasetOf(outcome)];
  if (outcome.min_pass_rate < 1) notes.push(`the gate needs ${percent(outcome.min_pass_rate)}`);
  const title = (
    <>
      <StateBadge state={outcome.state} /> {useAllows("evals:read") ? <a href={link}>{name}</a> : name}
    </>
  );
  const actions = (
    <span class="dim">
      <Inline value={notes.join(" · ")} />
    </span>
  );
  return (
    <Card class="test" title={title} actions={actions}>
      <Problems problems={[...outcome.problems, ...unmetGates(outcome.gates)]} />
      <Checks outcome={outcome} />
    </Card>
  );
}

export function Checks({ outcome }: { outcome: Outcome }) {
  const checks = Object.entries(outcome.checks).map(([name, check]) => ({ name, ...check }));
  return (
    <Table
      label={`Checks of ${outcome.name}`}
      items={checks}
      empty="No check was scored."
      columns={[
        ["Check", ({ name }) => <Name value={name} />],
        ["Passed", (counts) => (onlyMeasures(counts) ? "only measures" : number(counts.passed))],
        ["Failed", ({ failed }) => number(failed)],
        ["Errors", ({ errors }) => number(errors)],
        ["Provenance", ({ provenance }) => provenance],
        ["Pinned", ({ pinned }) => (pinned ? "yes" : "no")],
        checks.some(({ metrics }) => metrics) && ["Scores", ({ metrics }) => figuresOf(metrics).join(", ")],
      ]}
    />
  );
}

function Exports({ session, reload }: { session: Session; reload: () => void }) {
  const action = useAction();
  const mayRetry = useAllows("admin") && (action.busy || !session.exporting);
  const retry = () => call(address(["sessions", session.receipt.session_id, "exports"]), { method: "POST" }).then(reload);
  const actions = (
    <>
      <ExportState session={{ ...session, exporting: session.exporting || action.busy }} />
      {mayRetry && (
        <ActionButton id="retry" action={action} onPress={retry}>
          {session.exports.length > 0 ? "Export again" : "Export"}
        </ActionButton>
      )}
    </>
  );
  const detail = ({ error, mlflow_run_id }: Session["exports"][number]) => (
    <span class="prose">
      <Inline value={error ?? `MLflow run ${mlflow_run_id}`} limit={1000} />
    </span>
  );
  return (
    <Card id="exports" title="Export to MLflow" actions={actions}>
      <Failure failure={action.failure} />
      <Table
        label="Attempts to export"
        items={session.exports}
        empty={session.exporting ? "The first attempt is under way." : "No export has been tried."}
        columns={[
          ["Outcome", ({ state }) => <StateBadge state={state} />],
          ["Attempt", ({ recovery }) => (recovery ? "recovery" : "with the upload")],
          ["When", ({ at }) => when(at)],
          ["Detail", detail],
        ]}
      />
    </Card>
  );
}
