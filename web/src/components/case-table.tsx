// A table of any number of cases. Only the rows in sight exist.

// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot place its rows freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active row
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys for its rows

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CaseSource, Query, Row } from "../model";
import { type Column, fitted, widthOf } from "./columns";
import { useLoaded, useSize } from "./hooks";
import { type Rows, rowHeight, scrollScale, useRows } from "./rows";
import { visible } from "./text";
import "./case-table.css";

export interface CaseTableProps {
  source: CaseSource;
  /** It must be the same object until it changes, as from useQuery. */
  query: Query;
  columns: Column[];
  /** The key of the open case. */
  open?: string;
  onOpen: (row: Row) => void;
  /** Called after `onOpen`, where a pointer chose the row. */
  onPoint?: () => void;
  /** Called on Enter, to move the focus into the open case. */
  onEnter?: () => void;
  /** The keys of the ticked cases. Without it there are no boxes to tick. */
  selection?: ReadonlySet<string>;
  onSelection?: (keys: Set<string>) => void;
  /** What to show under the rows. */
  footer?: (rows: Rows) => ComponentChildren;
}

const headHeight = 44;
const spareRows = 8;

/** Returns the row that a key moves to. */
function moveTo(key: string, from: number, screenful: number, total: number): number | undefined {
  const targets: Record<string, number> = {
    ArrowDown: from + 1,
    j: from + 1,
    ArrowUp: from - 1,
    k: from - 1,
    PageDown: from + screenful,
    PageUp: from - screenful,
    Home: 0,
    End: total - 1,
  };
  return key in targets ? Math.max(0, Math.min(targets[key], total - 1)) : undefined;
}

export function CaseTable(props: CaseTableProps) {
  const { source, query, columns: allColumns, open, onOpen, onPoint, onEnter, selection, onSelection, footer } = props;
  const id = useId();
  const grid = useRef<HTMLDivElement>(null);
  const size = useSize(grid);
  const viewHeight = Math.max(size.height - headHeight, rowHeight);
  const [scrollTop, setScrollTop] = useState(0);
  const [total, setTotal] = useState(0);
  /** The row that the keys last moved to. It is `pending` until it has loaded and been opened. */
  const [cursor, setCursor] = useState({ index: -1, pending: false });

  const { height, scale } = scrollScale(total, viewHeight);
  const top = scrollTop * scale;
  const first = Math.max(0, Math.floor(top / rowHeight) - spareRows);
  const last = Math.ceil((top + viewHeight) / rowHeight) + spareRows;
  const rows = useRows(source, query, first, last);
  const openIndex = [...rows.loaded].find(([, row]) => row.key === open)?.[0];
  const active = cursor.pending ? cursor.index : (openIndex ?? cursor.index);

  const scrollTo = (offset: number) => {
    const element = grid.current as HTMLElement;
    element.scrollTop = offset;
    setScrollTop(element.scrollTop);
  };
  const bringIntoSight = (index: number) => {
    const rowTop = index * rowHeight;
    if (rowTop < top) scrollTo(Math.floor(rowTop / scale));
    else if (rowTop + rowHeight > top + viewHeight) scrollTo(Math.ceil((rowTop + rowHeight - viewHeight) / scale));
  };

  useLayoutEffect(() => setTotal(rows.total ?? 0), [rows.total]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new list starts at its top
  useLayoutEffect(() => {
    scrollTo(0);
    setCursor({ index: -1, pending: false });
  }, [query]);
  // Opening a case takes room from the table, which could hide its row.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the reader may scroll away from the open row
  useLayoutEffect(() => {
    if (openIndex !== undefined && !rows.stale) bringIntoSight(openIndex);
  }, [open, viewHeight, total > 0]);
  // A link, Back or Forward may open a case whose row is far from those at hand.
  const far = useLoaded(async (signal) => (open && openIndex === undefined ? source.place(query, open, signal) : undefined), [open]);
  const farIndex = far.loading || total === 0 ? undefined : far.value;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the reader may scroll away from the open row
  useLayoutEffect(() => {
    if (farIndex !== undefined) bringIntoSight(farIndex);
  }, [farIndex]);
  useLayoutEffect(() => {
    const row = rows.loaded.get(cursor.index);
    if (!cursor.pending || !row || rows.stale) return;
    onOpen(row);
    setCursor({ index: cursor.index, pending: false });
  });

  const tick = (index: number, toRange: boolean) => {
    const row = rows.loaded.get(index);
    if (!row || !selection) return;
    const keys = new Set(selection);
    const from = toRange && cursor.index >= 0 ? cursor.index : index;
    for (const [i, { key }] of rows.loaded) {
      if (i < Math.min(from, index) || i > Math.max(from, index)) continue;
      if (selection.has(row.key)) keys.delete(key);
      else keys.add(key);
    }
    onSelection?.(keys);
    grid.current?.focus();
    setCursor({ index, pending: false });
  };
  const go = (index: number) => {
    setCursor({ index, pending: true });
    bringIntoSight(index);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== grid.current || event.ctrlKey || event.metaKey || event.altKey || total === 0) return;
    const target = moveTo(event.key, active, Math.floor(viewHeight / rowHeight), total);
    if (target !== undefined) go(target);
    else if (event.key === "Enter" && open !== undefined) onEnter?.();
    else if (event.key === "Enter") go(Math.max(active, 0));
    else if (event.key === " " && selection) tick(active, false);
    else return;
    event.preventDefault();
  };

  // Columns follow the first rows of a list, so that they hold still while it scrolls.
  const sample = useRef<Row[]>([]);
  if (rows.loaded.has(0)) sample.current = [...rows.loaded.values()].slice(0, 100);
  const tickWidth = selection ? 2 : 0;
  const columns = fitted(allColumns, sample.current, size.width / 16 - tickWidth);
  const tracks = columns.map(({ width, grow }) => (grow ? `minmax(${width}rem, ${grow * 10}fr)` : `${width}rem`));
  const minWidth = widthOf(columns) + tickWidth;
  const layout = { "--tracks": (selection ? ["2rem", ...tracks] : tracks).join(" "), "--min-width": `${minWidth}rem` };
  const inSight = [...rows.loaded].filter(([index]) => index >= first && index <= last);
  return (
    <>
      <div
        ref={grid}
        class="case-table"
        style={layout}
        role="grid"
        tabIndex={0}
        aria-label="Cases"
        aria-rowcount={total + 1}
        aria-busy={rows.stale || (rows.total === undefined && !rows.error)}
        aria-activedescendant={inSight.some(([index]) => index === active) ? `${id}-${active}` : undefined}
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        onKeyDown={onKeyDown}
      >
        <div role="row" class="head" aria-rowindex={1} style={{ height: `${headHeight}px` }}>
          {selection && (
            <div role="columnheader">
              <span class="visually-hidden">selected</span>
            </div>
          )}
          {columns.map(({ key, title, sorted }) => (
            <div key={key} role="columnheader" aria-sort={sorted}>
              {title}
            </div>
          ))}
        </div>
        <div role="rowgroup" class="rows" style={{ height: `${height}px` }}>
          {inSight.map(([index, row]) => (
            <div
              key={row.key}
              id={`${id}-${index}`}
              role="row"
              class={index === active ? "active" : undefined}
              data-id={row.id}
              aria-rowindex={index + 2}
              aria-selected={row.key === open}
              style={{ top: `${scrollTop + index * rowHeight - top}px`, height: `${rowHeight}px` }}
              onClick={() => {
                setCursor({ index, pending: false });
                onOpen(row);
                onPoint?.();
              }}
            >
              {selection && (
                <div role="gridcell">
                  <input
                    type="checkbox"
                    tabIndex={-1}
                    aria-label={`Select ${visible(row.id)}`}
                    checked={selection.has(row.key)}
                    onClick={(event) => {
                      event.stopPropagation();
                      tick(index, event.shiftKey);
                    }}
                  />
                </div>
              )}
              {columns.map(({ key, cell }) => (
                <div key={key} role="gridcell">
                  {cell(row)}
                </div>
              ))}
            </div>
          ))}
        </div>
      </div>
      {footer?.(rows)}
    </>
  );
}
