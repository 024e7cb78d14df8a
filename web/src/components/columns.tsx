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
  /** It is dropped where the table would be too wide with it. The last such column goes first. */
  optional?: boolean;
  /** The text that it widens to fit, within reason. Where no row has any, the column is dropped. */
  fit?: (row: Row) => string | undefined;
  sorted?: "ascending" | "descending";
  cell: (row: Row) => ComponentChildren;
}

/** What a table needs to know of its run. An Overview will do. */
export interface Outline extends Pick<Overview, "checks">, Partial<Pick<Overview, "summary" | "group_by" | "causes">> {
  /** The groups to filter by, where there is no summary to list them. */
  groups?: string[];
}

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
    width: Math.min(Math.max(6.75, check.length * remPerCharacter + 1.25), 11),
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

function textColumn(
  key: string,
  title: string,
  text: (row: Row) => string | undefined,
  size: Pick<Column, "width"> & Partial<Column>,
): Column {
  const cell = (row: Row) => (
    <span class="dim">
      <Inline value={text(row) ?? ""} />
    </span>
  );
  return { key, title: <Inline value={title} />, cell, ...size };
}

/** Where there is no reply, the reason stands in for it, and must not look like one. */
function replyCell({ reply, reason = "" }: Row) {
  return (
    <span class="dim">
      {reply ? (
        <Inline value={reply} />
      ) : (
        <i>
          <Inline value={reason} />
        </i>
      )}
    </span>
  );
}

/** Returns a table's columns, with a page's own after the case's verdict. */
export function columnsOf(outline: Outline, extra: Column[], query: Query, onQuery: SetParams): Column[] {
  const { checks, summary, group_by } = outline;
  const columns: Column[] = [{ key: "id", title: "case", width: 5, fit: (row) => row.id, cell: (row) => <Inline value={row.id} /> }];
  const variant = (row: Row) => row.variant;
  const group = (row: Row) => row.group;
  const input = (row: Row) => row.input;
  columns.push(
    textColumn("variant", "variant", variant, { width: 5, fit: variant }),
    textColumn("group", group_by ?? "group", group, { width: 5, fit: group, optional: true }),
    textColumn("input", "input", input, { width: 10, grow: 2, fit: input, optional: true }),
    { key: "reply", title: "reply", width: 10, grow: 3, cell: replyCell },
  );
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

const remPerCharacter = 0.48;
const maxFitWidth = 15;

/** Returns the columns that a table has room for, sized to the texts of some rows. `room` is in rem. */
export function fitted(columns: Column[], rows: Row[], room: number): Column[] {
  const widest = Math.min(maxFitWidth, room / 3);
  const sized = columns.flatMap((column) => {
    const { fit, grow, width } = column;
    if (!fit) return [column];
    const longest = Math.max(0, ...rows.map((row) => fit(row)?.length ?? 0));
    if (longest === 0 && column.key !== "id") return [];
    return [grow ? column : { ...column, width: Math.max(width, Math.min(longest * remPerCharacter + 1.25, widest)) }];
  });
  let excess = widthOf(sized) - room;
  const dropped = new Set<Column>();
  for (const column of sized.toReversed()) {
    if (excess <= 0 || !column.optional) continue;
    dropped.add(column);
    excess -= column.width;
  }
  // On a phone, the verdicts matter more than a few words of the reply.
  return sized.filter((column) => !dropped.has(column) && !(column.grow && room < 36));
}

export function widthOf(columns: Column[]): number {
  return columns.reduce((sum, { width }) => sum + width, 0);
}
