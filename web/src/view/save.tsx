// Saving some of a run's cases as a file that its suite reads.

import { useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { download } from "../components/files";
import { count, messageOf } from "../components/format";
import { fetchOK } from "../components/http";
import { Notice } from "../components/parts";
import { Inline } from "../components/text";
import { queryParams, useParams, useQuery } from "../components/url";
import { type Run, type Saving, urlOf } from "./runs";

interface SaveDialogProps {
  run: Run;
  saving: Saving;
  /** The keys of the cases that are ticked, and of those that have a mark. */
  selected: string[];
  marked: string[];
  onClose: () => void;
}

interface Outcome {
  tone: "info" | "fail";
  text: string;
  command?: string;
}

/** Returns the command that uses a file. A path that a shell could take for anything else is left for the user to fill in. */
function commandFor(file: string, labelled: boolean, { suite = "", label, joined }: Saving): string {
  const path = /^[\w.][\w./-]*$/.test(suite) ? suite : "SUITE";
  const data = `--data ${file}${joined ? " --no-outputs" : ""}`;
  return labelled ? `assay calibrate ${path} ${data} --label ${label}` : `assay run ${path} ${data} --output regressions`;
}

export function SaveDialog({ run, saving, selected, marked, onClose }: SaveDialogProps) {
  const listed = queryParams(useQuery());
  listed.set("mark", useParams()[0].get("mark") ?? "");
  const scopes = [
    { name: "selected", title: count(selected.length, "selected case"), keys: selected },
    { name: "marked", title: count(marked.length, "marked case"), keys: marked },
    { name: "listed", title: "All the cases in the list, as it is filtered", keys: undefined },
  ].filter(({ keys }) => keys?.length !== 0);
  const [chosen, setChosen] = useState(scopes[0].name);
  const [outcome, setOutcome] = useState<Outcome>();

  const save = async (labelled: boolean) => {
    setOutcome({ tone: "info", text: "Saving…" });
    const cases = scopes.find(({ name }) => name === chosen)?.keys?.map(Number);
    const response = await fetchOK(urlOf(run.id, `/save?${listed}`), { method: "POST", body: JSON.stringify({ cases, labelled }) });
    const [rows, leftOut] = ["Assay-Rows", "Assay-Left-Out"].map((name) => Number(response.headers.get(name)));
    const lack = labelled ? "a mark" : "their text";
    const why = saving.own_checks ? `lack ${lack}, or have checks of their own` : `lack ${lack}`;
    if (rows === 0) throw new Error(leftOut ? `There is nothing to save: the cases ${why}.` : "There is no case to save.");
    const file = (labelled ? "labelled" : "regressions") + saving.extension;
    download(file, await response.blob());
    const rest = leftOut ? ` Cases that ${why} are left out: ${count(leftOut, "case")}.` : "";
    setOutcome({ tone: "info", text: `${file} has ${count(rows, "row")}.${rest}`, command: commandFor(file, labelled, saving) });
  };
  const start = (labelled: boolean) => save(labelled).catch((error) => setOutcome({ tone: "fail", text: messageOf(error) }));

  return (
    <Dialog title="Save cases" onClose={onClose}>
      <fieldset class="scopes" aria-label="Which cases">
        {scopes.map(({ name, title }) => (
          <label key={name}>
            <input type="radio" name="scope" value={name} checked={name === chosen} onChange={() => setChosen(name)} /> {title}
          </label>
        ))}
      </fieldset>
      <div class="purposes">
        <button type="button" name="regressions" onClick={() => start(false)}>
          As regression tests
        </button>
        <span class="dim">The cases as the run was given them, to run again.</span>
        <button type="button" name="labelled" onClick={() => start(true)}>
          For calibrate
        </button>
        <span class="dim">Each marked reply with your mark, to measure the checks against.</span>
      </div>
      {saving.own_checks && <p class="dim">A case with checks of its own stays in the suite, since a file cannot hold them.</p>}
      {outcome && (
        <Notice tone={outcome.tone}>
          <Inline value={outcome.text} limit={2000} />
          {outcome.command && <pre class="text code">{outcome.command}</pre>}
        </Notice>
      )}
      <div class="actions">
        <button type="button" name="done" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
