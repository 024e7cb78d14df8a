// Filters, a table of cases and the open case, with their state in the address.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Case, CaseSource, Row } from "../model";
import { CaseFilters } from "./case-filters";
import { CaseTable, type CaseTableProps } from "./case-table";
import { CaseView } from "./case-view";
import { type Column, columnsOf, type Outline } from "./columns";
import { count } from "./format";
import { useLoaded } from "./hooks";
import { Empty, Notice } from "./parts";
import type { Rows } from "./rows";
import { Inline } from "./text";
import { setParams, useParams, useQuery } from "./url";

interface CaseBrowserProps extends Pick<CaseTableProps, "selection" | "onSelection"> {
  /** A new object reloads the rows and the open case in place, so keep it in useMemo. */
  source: CaseSource;
  overview: Outline;
  /** The page's own columns, after the verdict. */
  columns?: Column[];
  /** Rearranges all the columns. */
  arrange?: (columns: Column[]) => Column[];
  /** What a row is, if not a "case". */
  noun?: string;
  /** Goes before the filters. */
  title?: ComponentChildren;
  /** The page's own filters, such as a Choice. */
  filters?: ComponentChildren;
  /** Goes after the filters. */
  toolbar?: ComponentChildren;
  /** Goes under the table, after the count. */
  notice?: ComponentChildren;
  /** What to say where the source lacks some of the run's cases. */
  lacking?: (count: number) => ComponentChildren;
  /** Buttons for the open case's heading. `attempt` is the one that is shown, from 0. */
  caseActions?: (value: Case, attempt: number) => ComponentChildren;
  /** Takes the place of the open case. `controls` are the Expand and Close buttons, for its heading. */
  renderCase?: (key: string, controls: ComponentChildren) => ComponentChildren;
}

export function CaseBrowser(props: CaseBrowserProps) {
  const { source, overview, columns = [], arrange = (all) => all, noun = "case", renderCase } = props;
  const query = useQuery();
  const open = useParams()[0].get("case") ?? undefined;
  const [isExpanded, setExpanded] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const focus = (selector: string) => root.current?.querySelector<HTMLElement>(selector)?.focus();

  // Reading down the list is one step in the history, so that Back returns to the list.
  const onOpen = (row: Row) => setParams({ case: row.key }, open === undefined ? "push" : "replace");
  // On a narrow screen the case is below the list, and may be past the screen's end.
  const showCase = () => requestAnimationFrame(() => root.current?.querySelector(".open-case")?.scrollIntoView({ block: "nearest" }));
  const close = () => {
    setParams({ case: undefined });
    setExpanded(false);
    focus(".case-table");
  };
  const goToSearch = () => {
    // An expanded case hides the filters, and the next key may come before the page is drawn again.
    root.current?.classList.remove("expanded");
    setExpanded(false);
    focus("[name=search]");
  };
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, textarea, select, [contenteditable], dialog")) return;
      if (event.key === "/") goToSearch();
      else if (event.key === "Escape" && target.closest(".open-case")) focus(".case-table");
      else if (event.key === "Escape") close();
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  const controls = (
    <>
      <button type="button" name="expand" class="quiet" onClick={() => setExpanded(!isExpanded)}>
        {isExpanded ? "Shrink" : "Expand"}
      </button>
      <button type="button" name="close" class="quiet" onClick={close}>
        Close
      </button>
    </>
  );
  return (
    <div ref={root} class={`case-browser ${open === undefined ? "" : "reading"} ${isExpanded ? "expanded" : ""}`}>
      <section class="card case-list" aria-label="List">
        <div class="heading filters">
          {props.title}
          <CaseFilters outline={overview} query={query} onChange={setParams} />
          {props.filters}
          {props.toolbar && <div class="toolbar">{props.toolbar}</div>}
        </div>
        <CaseTable
          source={source}
          query={query}
          columns={arrange(columnsOf(overview, columns, query, setParams))}
          open={open}
          onOpen={onOpen}
          onPoint={showCase}
          onEnter={() => focus(".open-case :is(.conversation, textarea)")}
          selection={props.selection}
          onSelection={props.onSelection}
          footer={(rows) => <Footer {...props} rows={rows} noun={noun} />}
        />
      </section>
      {open !== undefined && (
        <div class="card open-case">
          {renderCase ? (
            renderCase(open, controls)
          ) : (
            <LoadedCase source={source} caseKey={open} actions={props.caseActions} controls={controls} />
          )}
        </div>
      )}
    </div>
  );
}

function Footer({ rows, noun, notice, lacking = lackingText, selection }: CaseBrowserProps & { rows: Rows; noun: string }) {
  if (rows.error) {
    return (
      <Notice tone="fail">
        <Inline value={rows.error} limit={2000} />
      </Notice>
    );
  }
  const isWaiting = rows.total === undefined || rows.stale;
  return (
    <>
      {rows.total === 0 && <Empty>No {noun} to show.</Empty>}
      <div class="table-foot">
        <span role="status" class="grow">
          <span class="total">{isWaiting ? "Loading…" : count(rows.total ?? 0, noun)}</span>
          {rows.lacking > 0 && <span class="lacking">{lacking(rows.lacking)}</span>}
        </span>
        {notice}
        <span class="keys">
          <kbd>↑</kbd>
          <kbd>↓</kbd> open <kbd>Enter</kbd> read {selection && [<kbd>Space</kbd>, " select "]}
          <kbd>/</kbd> search
        </span>
      </div>
    </>
  );
}

function lackingText(lacking: number) {
  return (
    <>
      This page lacks {count(lacking, "case")} of the run, and cannot search them. <code>assay view</code> has them all.
    </>
  );
}

interface LoadedCaseProps {
  source: CaseSource;
  caseKey: string;
  title?: ComponentChildren;
  actions?: (value: Case, attempt: number) => ComponentChildren;
  controls?: ComponentChildren;
}

/** Fetches a case, and shows it at the place that the address's query is about. */
export function LoadedCase({ source, caseKey, title, actions, controls }: LoadedCaseProps) {
  const { check, search } = useQuery();
  const { value, error, loading } = useLoaded((signal) => source.case(caseKey, signal), [source, caseKey]);
  if (!value) {
    return (
      <div class="case">
        <div class="heading">
          <b class="grow">{title}</b>
          {controls}
        </div>
        <Empty>{loading ? "Loading…" : <Inline value={error ?? "That case is not here."} limit={2000} />}</Empty>
      </div>
    );
  }
  const attemptActions = (attempt: number) => actions?.(value, attempt);
  return <CaseView value={value} check={check} search={search} title={title} attemptActions={attemptActions} actions={controls} />;
}
