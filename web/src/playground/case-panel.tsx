// The open case: its verdicts, its fields to edit, its stream, and the user's mark.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { CaseView } from "../components/case-view";
import { useLoaded } from "../components/hooks";
import { Empty, Tabs } from "../components/parts";
import { Inline } from "../components/text";
import { setParams, useParams, useQuery } from "../components/url";
import { change, isReadOnly, read } from "./client";
import type { Detail } from "./commands";
import { fieldsOf } from "./fields";
import type { Version } from "./session";
import { Stream } from "./stream";

const tabs = [
  ["", "Verdicts"],
  ["edit", "Edit"],
  ["stream", "Stream"],
] as const;

/** The case whose reply box is to take the focus when it appears. */
let justAdded: string | undefined;

export async function addCase() {
  justAdded = await change("addCase");
  setParams({ case: justAdded, tab: "edit" }, "replace");
}

interface BoxProps {
  /** Names the box in the work's versions. */
  name: "reply" | "row";
  text: string;
  version: Version;
  placeholder?: string;
  takesFocus?: boolean;
  onText: (text: string) => void;
  children: ComponentChildren;
}

/** A box that shows the work's text, unless that is only an echo of what is being typed in it. */
function Box({ name, text, version, placeholder, takesFocus, onText, children }: BoxProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  const isFilled = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new version may replace what is being typed
  useLayoutEffect(() => {
    const box = area.current as HTMLTextAreaElement;
    if (version.typedIn !== name || !isFilled.current) box.value = text;
    if (takesFocus && !isFilled.current) box.focus();
    isFilled.current = true;
  }, [version.number]);
  return (
    <label>
      {children}
      <textarea
        id={`edit-${name}`}
        ref={area}
        placeholder={placeholder}
        spellcheck={false}
        onInput={(event) => onText(event.currentTarget.value)}
      />
    </label>
  );
}

/** `isLeaving` is set while another case loads, when typing would be meant for that one. */
function Edit({ detail: { whole, row, reply, version }, isLeaving }: { detail: Detail; isLeaving: boolean }) {
  const { key } = whole;
  const [brokenIn, setBrokenIn] = useState<string>();
  useEffect(() => {
    if (key === justAdded) justAdded = undefined;
  }, [key]);
  const fields = fieldsOf(row);
  const typeRow = (text: string) => {
    // Anything but an object could be taken for another format, and change how the other rows are read.
    const isObject = fieldsOf(text) !== undefined;
    setBrokenIn(isObject ? undefined : row);
    if (isObject) change("typeRow", key, text);
  };
  const remove = async (event: MouseEvent) => {
    // The second click of a double click would land on the next case.
    if (event.detail > 1 || isLeaving) return;
    setParams({ case: await change("removeCase", key) }, "replace");
  };
  return (
    <div id="edit" class="pane settings">
      {reply && !isLeaving && (
        <Box
          key={key}
          name="reply"
          text={reply.text}
          version={version}
          placeholder="Type what the model said"
          takesFocus={key === justAdded}
          onText={(text) => change("typeReply", key, reply.path, text)}
        >
          Reply
        </Box>
      )}
      {!isLeaving && (
        <Box key={`row ${key}`} name="row" text={fields ? JSON.stringify(fields, null, 2) : row} version={version} onText={typeRow}>
          The whole case, with its expectations
        </Box>
      )}
      <div class="actions">
        <span role="alert" class="grow">
          {brokenIn === row && "This is not a JSON object, so the case stays as it was."}
        </span>
        <button id="remove-case" type="button" onClick={remove}>
          Remove this case
        </button>
      </div>
    </div>
  );
}

function Marks({ detail: { whole, mark } }: { detail: Detail }) {
  return (
    <fieldset id="marks" class="tabs" aria-label="Your own verdict" disabled={isReadOnly}>
      {[true, false].map((value) => (
        <button
          type="button"
          value={String(value)}
          aria-pressed={mark === value}
          onClick={() => change("mark", whole.key, mark === value ? undefined : value)}
        >
          Should {value ? "pass" : "fail"}
        </button>
      ))}
    </fieldset>
  );
}

interface CasePanelProps {
  caseKey: string;
  /** Changes with each grading. */
  grading: number;
  /** Changes with each change to the work. */
  version: number;
  controls: ComponentChildren;
  /** Called where the table has no such case. */
  onGone: () => void;
}

export function CasePanel({ caseKey, grading, version, controls, onGone }: CasePanelProps) {
  const [params] = useParams();
  const { check, search } = useQuery();
  const tab = (isReadOnly ? undefined : params.get("tab")) ?? "";
  const { value: detail, error, loading } = useLoaded(() => read("detail", caseKey), [caseKey, grading, version]);
  const isGone = !loading && !detail && !error;
  // biome-ignore lint/correctness/useExhaustiveDependencies: onGone is new at each drawing, and is called once for each grading and address
  useEffect(() => {
    if (isGone) onGone();
  }, [isGone, grading, params]);
  if (!detail) return <Empty>{error && <Inline value={error} limit={2000} />}</Empty>;
  const actions = (
    <>
      {!isReadOnly && <Tabs label="View" options={tabs} value={tab} onChange={(tab) => setParams({ tab }, "replace")} />}
      <Marks detail={detail} />
      {controls}
    </>
  );
  return (
    <div id="detail" data-tab={tab || undefined}>
      <CaseView value={detail.whole} check={check} search={search} actions={actions} />
      {tab === "edit" && <Edit detail={detail} isLeaving={detail.whole.key !== caseKey} />}
      {tab === "stream" && <Stream caseKey={detail.whole.key} grading={grading} />}
    </div>
  );
}
