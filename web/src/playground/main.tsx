// The playground: a suite beside its cases, graded as people type.

import { useState } from "preact/hooks";
import { download, useFileDrop } from "../components/files";
import { mount, TopBar } from "../components/page";
import { Card, Empty, Notice } from "../components/parts";
import { Inline } from "../components/text";
import { setParams } from "../components/url";
import { Cases, openFiles } from "./cases";
import { change, isReadOnly, notify, read, takeLink, usePageState } from "./client";
import { Columns, Open } from "./dialogs";
import { Editor } from "./editor";
import { NewCheck } from "./new-check";
import type { View } from "./session";
import { Share } from "./share";
import "./playground.css";

/** Undoes or redoes, and opens the case that this changed. */
async function step(direction: "undo" | "redo") {
  notify(undefined);
  const key = await change("step", direction);
  if (key) setParams({ case: key }, "replace");
}

addEventListener("keydown", (event) => {
  // A search box and a dialog's fields are no part of the work, and have the browser's own undo.
  const hasOwnUndo = (event.target as HTMLElement).closest("input[type=search], dialog");
  if (!(event.ctrlKey || event.metaKey) || event.altKey || hasOwnUndo) return;
  const key = event.key.toLowerCase();
  if (key !== "z" && key !== "y") return;
  event.preventDefault();
  step(key === "y" || event.shiftKey ? "redo" : "undo");
});

addEventListener("hashchange", () => {
  const code = takeLink();
  if (code && !isReadOnly) change("openShared", code, "link");
});

function openOriginal() {
  notify(undefined);
  return change("openOriginal");
}

async function downloadSuite() {
  for (const file of await read("suiteFiles")) download(...file);
}

function keepingText({ keeping }: View): string {
  if (keeping.failure) return "not kept";
  if (keeping.isPending) return "keeping…";
  return keeping.id ? "kept in this browser" : "";
}

type DialogName = "open" | "share" | "columns" | "check";

function Controls({ view, onDialog }: { view: View; onDialog: (name: DialogName) => void }) {
  return (
    <>
      {!isReadOnly && (
        <button id="open" type="button" onClick={() => onDialog("open")}>
          Open
        </button>
      )}
      <span class="grow clip">
        <b id="title">
          <Inline value={view.title} />
        </b>{" "}
        <span id="keeping" class="dim small">
          {keepingText(view)}
        </span>
      </span>
      {!isReadOnly && (
        <>
          <button
            id="undo"
            type="button"
            class="quiet"
            disabled={!view.undo}
            title={view.undo && `Undo ${view.undo}`}
            onClick={() => step("undo")}
          >
            Undo
          </button>
          <button
            id="redo"
            type="button"
            class="quiet"
            disabled={!view.redo}
            title={view.redo && `Redo ${view.redo}`}
            onClick={() => step("redo")}
          >
            Redo
          </button>
          <button id="share" type="button" onClick={() => onDialog("share")}>
            Share
          </button>
        </>
      )}
      <button id="download-suite" type="button" onClick={downloadSuite}>
        Download suite
      </button>
      <button id="download-cases" type="button" onClick={async () => download(...(await read("casesFile")))}>
        Download cases
      </button>
    </>
  );
}

function Notices({ view, notice, isResumed }: ReturnType<typeof usePageState>) {
  return (
    <aside id="notices" aria-label="Notices">
      {isReadOnly && (
        <Notice>
          This page shows the verdicts as they were, and cannot grade. To edit the suite or the cases, drop this file on the page of{" "}
          <code>assay playground</code>.
        </Notice>
      )}
      {view?.keeping.failure && (
        <Notice tone="fail">
          The browser is not keeping your changes, since <Inline value={view.keeping.failure} />. Before you close this tab, save a file
          under Share, or make room under Open.
        </Notice>
      )}
      {isResumed && (
        <Notice onDismiss={() => notify(undefined)}>
          This has the changes that you made here before.{" "}
          <button id="original" type="button" class="quiet" onClick={openOriginal}>
            Open the original
          </button>
        </Notice>
      )}
      {notice && (
        <Notice onDismiss={() => notify(undefined)}>
          <Inline value={notice} limit={2000} />
        </Notice>
      )}
    </aside>
  );
}

function Playground() {
  const state = usePageState();
  const { view } = state;
  const [dialog, setDialog] = useState<DialogName>();
  const isDropping = useFileDrop((_, files) => isReadOnly || openFiles(files));
  const onClose = () => setDialog(undefined);
  const addCheck = !isReadOnly && (
    <button id="add-check" type="button" onClick={() => setDialog("check")}>
      Add a check
    </button>
  );
  const isStale = view && (view.problems.length > 0 || view.failure !== undefined);
  return (
    <>
      <TopBar name="playground">{view && <Controls view={view} onDialog={setDialog} />}</TopBar>
      <Notices {...state} />
      {view ? (
        <main id="playground" class="fill" data-dropping={isDropping} data-stale={isStale} data-grading={!view.graded?.isCurrent}>
          <Card id="suite" title="Suite" actions={addCheck}>
            <Editor view={view} />
          </Card>
          <Cases view={view} onColumns={() => setDialog("columns")} />
          {dialog === "open" && <Open view={view} onClose={onClose} />}
          {dialog === "share" && <Share view={view} onClose={onClose} />}
          {dialog === "columns" && <Columns view={view} onClose={onClose} />}
          {dialog === "check" && <NewCheck suite={view.suite} onClose={onClose} />}
        </main>
      ) : (
        <main class="fill">{!state.notice && <Empty>Starting the engine…</Empty>}</main>
      )}
    </>
  );
}

mount(<Playground />);
