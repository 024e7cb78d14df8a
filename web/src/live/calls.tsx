// The list of recent calls.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { CaseBrowser } from "../components/case-browser";
import type { Column } from "../components/columns";
import { count, duration } from "../components/format";
import { httpSource } from "../components/http";
import { Inline } from "../components/text";
import { useParams, useQuery } from "../components/url";
import type { Row } from "../model";
import type { LiveRow, LiveState } from "./model";
import { Outcome, totalOf } from "./totals";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const live = (row: Row) => row as LiveRow;

const callColumns: Column[] = [
  { key: "time", title: "time", width: 5, cell: (row) => clock.format(new Date(live(row).time)) },
  { key: "id", title: "id", width: 10.5, cell: (row) => <code>{row.id}</code> },
  { key: "outcome", title: "outcome", width: 8.5, cell: (row) => <Outcome name={row.group} /> },
  { key: "reason", title: "reason", width: 12, grow: 3, cell: (row) => <Inline value={row.reason ?? ""} /> },
  { key: "api", title: "API", width: 6, optional: true, cell: (row) => live(row).api },
  { key: "status", title: "status", width: 4, optional: true, cell: (row) => live(row).http_status || "" },
  { key: "took", title: "took", width: 4.5, optional: true, cell: (row) => duration(live(row).duration_ms) },
];

function arrange(columns: Column[]): Column[] {
  return [...callColumns, ...columns.filter(({ key }) => key.startsWith("check "))];
}

/** New calls push the rows down, which must not happen under someone who is reading or copying one. */
function isInUse(): boolean {
  const table = document.querySelector(".case-table");
  const selection = getSelection();
  const hasSelection = selection?.type === "Range" && table?.contains(selection.anchorNode);
  return Boolean(hasSelection || table?.scrollTop);
}

function lackingText(lacking: number) {
  return `${count(lacking, "older call")} can be found only in the log.`;
}

export function Calls({ state }: { state: LiveState }) {
  const [params] = useParams();
  const query = useQuery();
  const isReading = params.has("case");
  const total = totalOf(state);
  /** How many calls there had been when the list was loaded. */
  const [listed, setListed] = useState(total);
  useLayoutEffect(() => {
    if (!isReading && !isInUse()) setListed(total);
  }, [state, total, isReading]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new query catches up, and a new call alone does not
  useLayoutEffect(() => setListed(total), [query]);
  const source = useMemo(() => httpSource("live/cases"), [listed, state.suite]);
  const outline = { checks: state.checks.map(({ name }) => name), group_by: "outcome", groups: Object.keys(state.outcomes ?? {}) };
  const newer = total > listed && (
    <button type="button" name="newer" class="quiet" onClick={() => setListed(total)}>
      Show {count(total - listed, "newer call")}
    </button>
  );
  return <CaseBrowser source={source} overview={outline} noun="call" arrange={arrange} toolbar={newer} lacking={lackingText} />;
}
