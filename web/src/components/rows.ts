// The rows of a table that may have millions, fetched a page at a time as they come into sight.

import { useRef } from "preact/hooks";
import type { CaseSource, Page, Query, Row } from "../model";
import { useLoaded } from "./hooks";

const pageSize = 100;

export interface Rows {
  /** Undefined until the first page arrives. */
  total?: number;
  lacking: number;
  /** The rows at hand, by their place in the list. */
  loaded: Map<number, Row>;
  /** They answer an earlier query, and are shown until the new ones arrive. */
  stale: boolean;
  error?: string;
}

/** Returns the rows from `first` to `last`, and some around them. */
export function useRows(source: CaseSource, query: Query, first: number, last: number): Rows {
  const firstPage = Math.floor(first / pageSize);
  const lastPage = Math.floor(last / pageSize);
  const held = useRef<{ source: CaseSource; query: Query; pages: Map<number, Page> }>(null);
  const { value, error } = useLoaded(
    async (signal) => {
      const isSameList = held.current?.source === source && held.current.query === query;
      const known = isSameList ? held.current?.pages : undefined;
      const pages = new Map<number, Page>();
      const loaded = new Map<number, Row>();
      for (let n = firstPage; n <= lastPage; n++) {
        const page = known?.get(n) ?? (await source.page(query, n * pageSize, pageSize, signal));
        pages.set(n, page);
        for (const [i, row] of page.rows.entries()) loaded.set(n * pageSize + i, row);
      }
      if (!signal.aborted) held.current = { source, query, pages };
      const { total, lacking = 0 } = pages.get(lastPage) as Page;
      return { query, total, lacking, loaded };
    },
    [source, query, firstPage, lastPage],
  );
  if (!value) return { lacking: 0, loaded: new Map(), stale: false, error };
  return { total: value.total, lacking: value.lacking, loaded: value.loaded, stale: value.query !== query };
}

export const rowHeight = 32;

/** Browsers cap an element's height, Firefox at about 17 million pixels. A longer list scrolls faster instead. */
const maxHeight = 8_000_000;

/** Returns the height to give a list, and how many pixels of the list pass for each one scrolled. */
export function scrollScale(total: number, viewHeight: number): { height: number; scale: number } {
  const whole = total * rowHeight;
  if (whole <= maxHeight) return { height: whole, scale: 1 };
  return { height: maxHeight, scale: (whole - viewHeight) / (maxHeight - viewHeight) };
}
