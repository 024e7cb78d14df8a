// The columns of a table of cases.

import type { ComponentChildren } from "preact";
import type { Cell, Counts, Overview, Query, Row } from "../model";
import { decided, number, own, scoreText } from "./format";
import { Badge } from "./parts";
import { Inline } from "./text";
import type { SetParams } from "./url";

export interface Column {
  key: string;
  title: ComponentChildren;
  /** In rem. */
  width: number;
  /** Its share of any width that is left over. */
  grow?: number;
  /** It is dropped where the table is narrow. */
  optional?: boolean;
  sorted?: "ascending" | "descending";
  cell: (row: Row) => ComponentChildren;
}

/** What a table needs to know of its run. An Overview will do. */
export type Outline = Pick<Overview, "checks"> & Partial<Pick<Overview, "summary" | "group_by" | "causes">>;

function tally(counts: Counts | undefined): string {
  if (!counts) return "";
  if (decided(counts) > 0) return `${number(counts.passed)}/${number(decided(counts))} pass`;
  const mean = counts.metrics?.mean;
  if (typeof mean === "number") return `mean ${scoreText(mean)}`;
  return counts.skipped ? "skipped" : "";
}

function CellView({ cell }: { cell: Cell | undefined }) {
  if (!cell) return null;
  const { status, score, label } = cell;
  const detail = score === undefined ? label : scoreText(score);
  if (status === "measured" && detail) return <Inline value={detail} />;
  if (status === "skipped") return <span class="dim">skipped</span>;
  return (
    <>
      <Badge tone={status} /> <span class="dim small">{detail && <Inline value={detail} />}</span>
    </>
  );
}

function checkColumn(check: string, counts: Counts | undefined, query: Query, onQuery: SetParams): Column {
  const isSorted = query.sort === check;
  const isDescending = isSorted && query.order === "desc";
  const sortNext = () => {
    if (!isSorted) onQuery({ sort: check, order: undefined });
    else if (!isDescending) onQuery({ order: "desc" });
    else onQuery({ sort: undefined, order: undefined });
  };
  const direction = isDescending ? "descending" : "ascending";
  return {
    key: `check ${check}`,
    width: Math.min(Math.max(7, check.length * 0.45 + 1.5), 11),
    sorted: isSorted ? direction : undefined,
    title: (
      <button type="button" class="sort" value={check} title="Sort by score" onClick={sortNext}>
        <Inline value={check} />
        <small>{tally(counts)}</small>
      </button>
    ),
    cell: (row) => <CellView cell={row.cells.find((cell) => cell.check === check)} />,
  };
}

function textColumn(key: "variant" | "group" | "input" | "reply", title: string, width: number, grow?: number): Column {
  const cell = (row: Row) => (
    <span class="dim">
      <Inline value={row[key] ?? (key === "reply" ? row.reason : "") ?? ""} />
    </span>
  );
  return { key, title: <Inline value={title} />, width, grow, optional: key !== "variant", cell };
}

/** Returns a table's columns, with a page's own after the case's verdict. */
export function columnsOf(outline: Outline, extra: Column[], query: Query, onQuery: SetParams): Column[] {
  const { checks, summary, group_by } = outline;
  const columns: Column[] = [{ key: "id", title: "case", width: 7, grow: 0.6, cell: (row) => <Inline value={row.id} /> }];
  if (summary?.variants) columns.push(textColumn("variant", "variant", 8));
  if (summary?.groups) columns.push(textColumn("group", group_by ?? "group", 7));
  columns.push(textColumn("reply", "reply", 10, 3));
  columns.push({
    key: "verdict",
    width: 7,
    title: (
      <>
        verdict<small>{tally(summary)}</small>
      </>
    ),
    cell: (row) => <Badge tone={row.status}>{row.relaxed ? "relaxed" : row.status}</Badge>,
  });
  return [...columns, ...extra, ...checks.map((check) => checkColumn(check, own(summary?.checks, check), query, onQuery))];
}
