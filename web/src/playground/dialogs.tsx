// Choosing columns, and opening other work.

import { useState } from "preact/hooks";
import { ColumnPicker } from "../components/column-picker";
import { confirmed, Dialog } from "../components/dialog";
import { count } from "../components/format";
import { useLoaded } from "../components/hooks";
import { Inline, visible } from "../components/text";
import { change, notify, read, start } from "./client";
import type { View } from "./session";

export interface DialogProps {
  view: View;
  onClose: () => void;
}

export function Done({ onClose }: Pick<DialogProps, "onClose">) {
  return (
    <div class="actions">
      <button type="button" name="done" onClick={onClose}>
        Close
      </button>
    </div>
  );
}

const fieldTitles = new Map([
  ["output", "Reply"],
  ["input", "Input"],
  ["id", "Id"],
  ["expected_output", "Expected"],
]);

export function Columns({ view, onClose }: DialogProps) {
  const { value } = useLoaded(() => read("columns"), [view.version.number, view.graded?.number]);
  const names = Object.keys(value?.chosen ?? {});
  const choose = (chosen: Record<string, string>) =>
    change("setColumns", { ...Object.fromEntries(names.map((name) => [name, ""])), ...chosen });
  if (!value) return null;
  return (
    <Dialog title="Which column holds what?" onClose={onClose}>
      <ColumnPicker
        columns={value.columns}
        fields={names.map((name) => ({ name, title: fieldTitles.get(name) ?? visible(name) }))}
        value={value.chosen}
        onChange={choose}
      />
      <p class="dim small">
        Each choice is written to the suite's <code>fields</code>.
      </p>
      <Done onClose={onClose} />
    </Dialog>
  );
}

export function Open({ view, onClose }: DialogProps) {
  const [deletions, setDeletions] = useState(0);
  const { value: drafts = [] } = useLoaded(() => read("drafts"), [deletions, view.keeping.id]);
  const projects = start.own ? [start.own, ...start.examples] : start.examples;
  const open = (opening: Promise<void>) => {
    notify(undefined);
    onClose();
    return opening;
  };
  const remove = async (id: string, title: string) => {
    if (!(await confirmed(`Delete the kept work "${visible(title)}" for good?`, "Delete"))) return;
    await change("deleteDraft", id);
    setDeletions(deletions + 1);
  };
  return (
    <Dialog title="Open" onClose={onClose}>
      <h3 class="dim">Start afresh</h3>
      <ul id="projects" class="choices">
        {projects.map((project) => (
          <li>
            <button type="button" class="quiet" value={project.origin} onClick={() => open(change("openProject", project))}>
              <Inline value={project.title} />
            </button>
          </li>
        ))}
      </ul>
      {drafts.length > 0 && <h3 class="dim">Kept in this browser</h3>}
      <ul id="drafts" class="choices">
        {drafts.map(({ id, title, cases, savedAt }) => (
          <li key={id}>
            <button
              type="button"
              name="open"
              class="quiet clip"
              disabled={id === view.keeping.id}
              onClick={() => open(change("openDraft", id))}
            >
              <Inline value={title} />
            </button>
            <span class="dim small grow">
              {count(cases, "case")}, {new Date(savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
            </span>
            {id === view.keeping.id ? (
              <span class="dim small">open now</span>
            ) : (
              <button type="button" name="delete" class="quiet" onClick={() => remove(id, title)}>
                Delete
              </button>
            )}
          </li>
        ))}
      </ul>
      <Done onClose={onClose} />
    </Dialog>
  );
}
