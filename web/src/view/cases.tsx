// One run's cases, to read, mark and save.

import { useMemo, useState } from "preact/hooks";
import { CaseBrowser } from "../components/case-browser";
import { Choice } from "../components/case-filters";
import { number } from "../components/format";
import { httpSource } from "../components/http";
import { Notice } from "../components/parts";
import { Inline } from "../components/text";
import { setParams, useParams } from "../components/url";
import { MarkButtons, markColumn, useMarks } from "./marks";
import { Notices } from "./notices";
import { type Run, urlOf } from "./runs";
import { SaveDialog } from "./save";

const markFilters: [string, string][] = [
  ["marked", "Marked"],
  ["right", "Marked right"],
  ["wrong", "Marked wrong"],
  ["unmarked", "Not marked"],
];

export function Cases({ run }: { run: Run }) {
  const mark = useParams()[0].get("mark") ?? "";
  const marks = useMarks(run);
  const [selection, setSelection] = useState<Set<string>>(new Set());
  const [isSaving, setSaving] = useState(false);
  // A list by marks must follow them.
  const source = useMemo(() => httpSource(urlOf(run.id, `/cases?${new URLSearchParams({ mark })}`)), [run.id, mark, mark && marks.byCase]);
  const { saving } = run;
  const toolbar = saving && (
    <>
      {selection.size > 0 && (
        <button type="button" name="unselect" class="quiet" onClick={() => setSelection(new Set())}>
          Unselect {number(selection.size)}
        </button>
      )}
      <button type="button" name="save" onClick={() => setSaving(true)}>
        Save cases…
      </button>
    </>
  );
  return (
    <main class="fill">
      <Notices run={run} />
      {marks.error && (
        <Notice tone="fail">
          <Inline value={marks.error} limit={2000} />
        </Notice>
      )}
      <CaseBrowser
        source={source}
        overview={run.overview}
        columns={saving ? [markColumn(marks)] : []}
        filters={saving && <Choice name="mark" noun="mark" options={markFilters} value={mark} onChange={setParams} />}
        toolbar={toolbar}
        notice={
          saving && (
            <span class="keys">
              <kbd>R</kbd> right <kbd>W</kbd> wrong
            </span>
          )
        }
        selection={saving && selection}
        onSelection={setSelection}
        caseActions={(value, attempt) => saving && <MarkButtons value={value} attempt={attempt} marks={marks} />}
      />
      {isSaving && saving && (
        <SaveDialog
          run={run}
          saving={saving}
          selected={[...selection]}
          marked={Object.keys(marks.byCase)}
          onClose={() => setSaving(false)}
        />
      )}
    </main>
  );
}
