// Replays a case as the gateway would pass it on.

import { useEffect, useState } from "preact/hooks";
import { useLoaded } from "../components/hooks";
import { Badge, Empty, Scroller } from "../components/parts";
import { Inline, revealed, Text } from "../components/text";
import { read } from "./client";
import type { Replay, ReplayedEvent } from "./grader";

const stepMilliseconds = 70;

/** One of the reply's texts, at some moment. */
interface Flow {
  title: string;
  got: string;
  held: string;
  unsent: string;
}

const titles: Record<string, string> = { output: "reply", other_text: "other text" };

function titleOf({ part, call = 0 }: ReplayedEvent): string {
  return part === "tool_calls" ? `tool call ${call + 1}` : (titles[part] ?? part);
}

/** Returns the texts once the gateway has taken some steps. */
function flowsAt({ events, steps }: Replay, position: number): Flow[] {
  const flows = new Map<string, Flow>();
  const add = (event: ReplayedEvent, to: "got" | "held" | "unsent", text = event.text) => {
    const title = titleOf(event);
    const flow = flows.get(title) ?? { title, got: "", held: "", unsent: "" };
    flow[to] += text;
    if (event.text) flows.set(title, flow);
  };
  const released = steps[position - 1]?.released ?? 0;
  for (const [i, event] of events.entries()) {
    // What was released is shown as the client got it, below.
    if (i < released) add(event, "got", "");
    else add(event, i < position ? "held" : "unsent");
  }
  for (const event of steps.slice(0, position).flatMap(({ got = [] }) => got)) add(event, "got");
  return [...flows.values()];
}

type Caption = [tone: string, label: string, note: string];

function endCaption({ outcome, stage, check, reason, instead, sent }: Replay): Caption {
  const ending = instead ? "the suite's own reply" : "an error";
  const before = sent ? "The model is sent the changed messages above. " : "";
  if (outcome === "blocked" && stage === "request") {
    return ["fail", outcome, `The input is blocked by ${check}. The model is not called, and the client gets ${ending}.`];
  }
  if (outcome === "blocked") return ["fail", outcome, `Blocked by ${check}. The client gets the plain text, and then ${ending}.`];
  if (reason) return ["error", outcome, `Stopped${check ? ` by ${check}` : ""}: ${reason}`];
  if (outcome === "forwarded" && !sent) return ["pass", "released", "The client gets it all."];
  return ["error", outcome, `${before}The client gets the reply as it is shown here.`];
}

function openCaption(flows: Flow[], holders: string[] | undefined): Caption {
  if (!flows.some(({ held }) => held)) return ["", "streaming", "Nothing is held back."];
  const why = holders ? `${holders.join(", ")} cannot decide before the end` : "it could still become a match";
  return ["error", "held", `The underlined text is held back, since ${why}.`];
}

function Player({ replay }: { replay: Replay }) {
  const last = replay.steps.length;
  const [chosen, setChosen] = useState({ position: Infinity, isPlaying: false });
  const position = Math.min(chosen.position, last);
  useEffect(() => {
    if (!chosen.isPlaying || position === last) return;
    const timer = setTimeout(() => setChosen({ position: position + 1, isPlaying: true }), stepMilliseconds);
    return () => clearTimeout(timer);
  }, [chosen, position, last]);

  const flows = flowsAt(replay, position);
  const hasEnded = position === last;
  const [tone, label, note] = hasEnded ? endCaption(replay) : openCaption(flows, replay.holders);
  return (
    <>
      <div id="player">
        <button id="play" type="button" disabled={last === 0} onClick={() => setChosen({ position: 0, isPlaying: true })}>
          Replay
        </button>
        <input
          id="position"
          type="range"
          aria-label="How much has arrived"
          min={0}
          max={last}
          value={position}
          onInput={(event) => setChosen({ position: event.currentTarget.valueAsNumber, isPlaying: false })}
        />
        <span id="stream-state">
          <Badge tone={tone}>{label}</Badge>
        </span>
      </div>
      <p id="stream-note" class="dim">
        <Inline value={note} limit={2000} />
      </p>
      <Scroller label="The call" class="flows">
        {replay.sent?.map(({ role, content }) => (
          <div class="sent">
            <h3>
              <Inline value={role} />, as sent to the model
            </h3>
            <Text value={content} limit={2000} />
          </div>
        ))}
        {flows.map(({ title, got, held, unsent }) => (
          <div key={title}>
            <h3>{title}</h3>
            <p class="text">
              <span class="released">{revealed(got)}</span>
              <span class={hasEnded ? "dropped" : "held"}>{revealed(held)}</span>
              <span class="unsent">{revealed(unsent)}</span>
            </p>
          </div>
        ))}
        {hasEnded && replay.instead && (
          <div id="instead">
            <h3>the suite's own reply</h3>
            <Text value={replay.instead} />
          </div>
        )}
      </Scroller>
    </>
  );
}

/** `grading` changes whenever the replay could. */
export function Stream({ caseKey, grading }: { caseKey: string; grading: number }) {
  const { value, error } = useLoaded(() => read("replay", caseKey), [caseKey, grading]);
  const problems = value?.problems.map(({ line, message, hint }) => `Line ${line}: ${message}${hint && `; ${hint}`}.`).join(" ");
  const refusal = problems ? `The gateway would refuse this suite. ${problems}` : error && `This case cannot be replayed: ${error}`;
  return (
    <div id="stream" class="pane">
      {value?.replay && <Player key={caseKey} replay={value.replay} />}
      {refusal && (
        <Empty>
          <Inline value={refusal} limit={2000} />
        </Empty>
      )}
    </div>
  );
}
