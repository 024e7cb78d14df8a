// The table of cases, with the controls that add to them and judge them.

import { useLayoutEffect, useMemo } from "preact/hooks";
import { CaseBrowser } from "../components/case-browser";
import { Choice } from "../components/case-filters";
import type { Column } from "../components/columns";
import { confirmed } from "../components/dialog";
import { FileButton } from "../components/files";
import { count } from "../components/format";
import { Badge } from "../components/parts";
import { visible } from "../components/text";
import { setParams, useParams, useQuery } from "../components/url";
import type { CaseSource } from "../model";
import { addCase, CasePanel } from "./case-panel";
import { change, isReadOnly, notify, read, start } from "./client";
import type { View } from "./session";
import { anyDispute, type MarkedRow } from "./table";
import { Agreements, Headline } from "./totals";

/** Opens a suite before its cases, which are read by its settings. */
export async function openFiles(files: File[]) {
  const names = files.map(({ name }) => name).join(" and ");
  notify(`Opening ${names}…`);
  const isSuite = (file: File) => /\.ya?ml$/i.test(file.name);
  for (const file of [...files.filter(isSuite), ...files.filter((file) => !isSuite(file))]) await change("openFile", file);
  notify(`Opened ${names}. Undo brings back what was here.`, true);
}

function JudgeButton({ view: { judges, isShared, problems } }: { view: View }) {
  if (!judges || isReadOnly) return null;
  const { calls, models, isAsking } = judges;
  const ask = async () => {
    if (!start.judges) throw new Error("Judges need assay playground on your own machine. Save a file under Share, and open it there.");
    const question = `This suite came from someone else. Make ${count(calls, "call")} to ${models.join(", ")}, with your key?`;
    if (!isShared || (await confirmed(question, "Ask"))) await change("askJudges");
  };
  if (isAsking) {
    return (
      <button id="judge" type="button" class="primary" onClick={() => read("stopJudges")}>
        Stop asking
      </button>
    );
  }
  return (
    <button id="judge" type="button" class="primary" disabled={calls === 0 || problems.length > 0} onClick={ask}>
      {calls === 0 ? "Judges have answered" : `Ask judges (${count(calls, "call")})`}
    </button>
  );
}

/** Shows a judge that has not been asked as that, and says where a verdict goes against a mark. */
function withMarks(column: Column): Column {
  const isVerdict = column.key === "verdict";
  const cell: Column["cell"] = (shown) => {
    const { unasked, cells, isDisputed, mark } = shown as MarkedRow;
    const awaitsOnlyJudges = unasked.length > 0 && unasked.length === cells.filter(({ status }) => status === "error").length;
    const isUnasked = isVerdict ? awaitsOnlyJudges && shown.status === "error" : unasked.some((check) => column.key === `check ${check}`);
    return (
      <>
        {isUnasked ? <Badge>not run</Badge> : column.cell(shown)}
        {isVerdict && isDisputed && <small title={`You marked it should ${mark ? "pass" : "fail"}`}> ≠ mark</small>}
      </>
    );
  };
  return { ...column, cell };
}

export function Cases({ view, onColumns }: { view: View; onColumns: () => void }) {
  const { graded } = view;
  const [params] = useParams();
  const query = useQuery();
  const marks = params.get("marks") ?? "";
  const grading = graded?.number ?? 0;
  const source: CaseSource = useMemo(
    () => ({
      page: (query, offset, limit) => read("page", query, marks, offset, limit),
      place: (query, key) => read("place", query, marks, key),
      case: async (key) => (await read("detail", key))?.whole,
    }),
    [grading, marks],
  );
  const address = location.hash;
  const openFirst = async () => {
    const { rows } = await source.page(query, 0, 1);
    // The reader may have chosen a case or a filter while this waited.
    if (location.hash === address) setParams({ case: rows[0]?.key }, "replace");
  };
  const hasCases = Boolean(graded?.cases);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a case that the reader has closed stays closed
  useLayoutEffect(() => {
    if (hasCases && !params.has("case")) openFirst();
  }, [hasCases]);

  const agreements = graded?.agreements ?? [];
  const disputes = agreements.map(({ check }): [string, string] =>
    check === undefined ? [anyDispute, "Against my marks"] : [`check:${check}`, `${visible(check)} against my marks`],
  );
  const title = (
    <div id="cases-heading">
      <h2>Cases</h2>
      <Headline view={view} />
      {!isReadOnly && (
        <>
          <button id="add-case" type="button" onClick={addCase}>
            Add a case
          </button>
          <FileButton id="file" multiple onFile={(_, files) => openFiles(files)}>
            Open a file
          </FileButton>
          <button
            id="columns"
            type="button"
            class={hasCases && graded?.unread === graded?.cases ? "primary" : undefined}
            onClick={onColumns}
          >
            Columns
          </button>
        </>
      )}
      <JudgeButton view={view} />
    </div>
  );
  return (
    <CaseBrowser
      source={source}
      overview={graded ?? { checks: [] }}
      arrange={(columns) => columns.map(withMarks)}
      title={title}
      filters={<Choice name="marks" noun="mark" options={disputes} value={marks} onChange={setParams} />}
      notice={!isReadOnly || agreements.length > 0 ? <Agreements agreements={agreements} /> : undefined}
      renderCase={(key, controls) => (
        <CasePanel caseKey={key} grading={grading} version={view.version.number} controls={controls} onGone={openFirst} />
      )}
    />
  );
}
