// The counts above the list of calls. Each leads to its calls.

import { number, percent, wilson } from "../components/format";
import { Badge, Card, Scroller } from "../components/parts";
import { RateBar } from "../components/plots";
import { CountLink } from "../components/rate-table";
import { Inline } from "../components/text";
import { onlyQuery, setParams, useQuery } from "../components/url";
import type { Query } from "../model";
import type { LiveCheck, LiveState } from "./model";

const tones = new Map([
  ["forwarded", "pass"],
  ["blocked", "fail"],
  ["refused", "fail"],
  ["unchecked", ""],
  ["client_left", ""],
]);

export function Outcome({ name = "" }: { name?: string }) {
  return <Badge tone={tones.get(name) ?? "error"}>{name}</Badge>;
}

export function totalOf({ outcomes = {} }: LiveState): number {
  return Object.values(outcomes).reduce((sum, calls) => sum + calls, 0);
}

const list = (query: Query) => setParams(onlyQuery(query));

export function Outcomes({ state }: { state: LiveState }) {
  const { group } = useQuery();
  const entries = Object.entries(state.outcomes ?? {});
  return (
    <Card id="outcomes" title="Outcomes" actions={<span class="dim">since the gateway started</span>}>
      <Scroller label="Calls by outcome" class="body outcomes">
        {entries.map(([name, calls]) => (
          <button
            key={name}
            type="button"
            value={name}
            aria-pressed={name === group}
            onClick={() => list(name === group ? {} : { group: name })}
          >
            <b>{number(calls)}</b> <Outcome name={name} />
          </button>
        ))}
        {entries.length === 0 && <p class="dim">No calls yet. Point an SDK's base URL at the gateway.</p>}
      </Scroller>
    </Card>
  );
}

function CheckRow({ check: { name, stage, action, passed, failed, errors, skipped } }: { check: LiveCheck }) {
  const decided = passed + failed + errors;
  const [low, high] = wilson(passed, decided);
  const counts = [
    ["pass", passed],
    ["fail", failed],
    ["error", errors],
    ["skipped", skipped],
  ] as const;
  return (
    <tr data-name={name}>
      <th scope="row">
        <Inline value={name} />
      </th>
      <td class="dim">{stage}</td>
      <td class="dim">{action}</td>
      <td class="number">{decided > 0 ? percent(passed / decided) : <span class="dim">none yet</span>}</td>
      <td class="chart">{decided > 0 && <RateBar rate={passed / decided} low={low} high={high} />}</td>
      {counts.map(([verdict, calls]) => (
        <td class="number">
          <CountLink n={calls} tone={verdict} query={{ check: name, verdict }} onFilter={list} />
        </td>
      ))}
    </tr>
  );
}

export function Checks({ state }: { state: LiveState }) {
  return (
    <Card id="checks" title="Checks" actions={<span class="dim">calls under this suite</span>}>
      <Scroller label="Verdicts by check">
        <table class="rates">
          <thead>
            <tr>
              <th>check</th>
              <th>stage</th>
              <th>action</th>
              <th class="number">pass rate</th>
              <td class="chart" />
              {["passed", "failed", "errors", "skipped"].map((title) => (
                <th class="number">{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {state.checks.map((check) => (
              <CheckRow key={check.name} check={check} />
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}
