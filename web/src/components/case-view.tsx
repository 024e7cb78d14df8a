// One case, whole: its conversation beside its verdicts.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Attempt, Case, Verdict } from "../model";
import { Conversation, type Reading } from "./conversation";
import { Badge, Notice, Scroller, Tabs, useFirst } from "./parts";
import { has, patternOf, Sought } from "./search";
import { Inline } from "./text";
import { VerdictView } from "./verdicts";
import "./case-view.css";

interface CaseViewProps {
  value: Case;
  /** The check whose marks to show first. By default it is the first that has any. */
  check?: string;
  /** A phrase to point out, and to scroll to. */
  search?: string;
  /** Controls for the heading. */
  actions?: ComponentChildren;
  /** Controls, before those, for the attempt that is shown. It counts from 0. */
  attemptActions?: (attempt: number) => ComponentChildren;
  /** Takes the place of the case's id in the heading. */
  title?: ComponentChildren;
}

/** What the reader is looking at. */
interface Place {
  /** From 0. */
  attempt: number;
  check?: string;
  mark: number;
}

function placeOf(verdict: Verdict, mark: number, attempt: number): Place {
  return { attempt: verdict.attempt ? verdict.attempt - 1 : attempt, check: verdict.check, mark };
}

function markedCheck(attempt: Attempt, check?: string): string | undefined {
  const withMarks = attempt.verdicts.filter((verdict) => verdict.marks?.length);
  return (withMarks.find((verdict) => verdict.check === check) ?? withMarks[0])?.check;
}

/** Returns the place that was searched for, or else where the case went wrong. */
function firstPlace(value: Case, check: string | undefined, sought: RegExp | undefined): Place {
  const attempts = value.attempts ?? [value];
  const saysPhrase = ({ reply }: Attempt) => reply?.messages.some(({ parts }) => parts.some((part) => has(part.text, sought)));
  const failsCheck = ({ verdicts }: Attempt) => verdicts.some((verdict) => verdict.check === check && isUnpassed(verdict));
  const candidates = [attempts.findIndex(saysPhrase), attempts.findIndex(failsCheck), attempts.findIndex(isUnpassed)];
  const found = candidates.find((index) => index >= 0) ?? 0;
  return { attempt: found, check: markedCheck(attempts[found] ?? value, check), mark: 0 };
}

function isUnpassed({ status }: Attempt | Verdict): boolean {
  return status === "fail" || status === "error";
}

// The choice lasts from one case to the next.
let prefersMarkdown = false;

export function CaseView(props: CaseViewProps) {
  const sought = useMemo(() => patternOf(props.search), [props.search]);
  return (
    <Sought.Provider value={sought}>
      <OneCase key={JSON.stringify([props.value.key, props.check, props.search])} {...props} sought={sought} />
    </Sought.Provider>
  );
}

function OneCase({ value, check, sought, actions, attemptActions, title }: CaseViewProps & { sought?: RegExp }) {
  const [chosen, setChosen] = useState<Place>();
  const place = chosen ?? firstPlace(value, check, sought);
  const attempt = value.attempts?.[place.attempt] ?? value;
  const marks = attempt.verdicts.find((verdict) => verdict.check === place.check)?.marks;
  const [markdown, setMarkdown] = useState(prefersMarkdown);
  const reading: Reading = useMemo(() => {
    const ranges = (marks ?? []).map((mark, i) => ({ ...mark, current: i === place.mark }));
    return { markdown, marks: Map.groupBy(ranges, (mark) => mark.part) };
  }, [marks, place.mark, markdown]);

  const root = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const pane = root.current?.querySelector(".conversation");
    if (pane) reveal(pane, chosen !== undefined);
  }, [chosen, place.check, marks?.[place.mark]?.start, markdown]);

  const choose = (verdict: Verdict, mark: number) => setChosen(placeOf(verdict, mark, place.attempt));
  const chooseAttempt = (index: number) =>
    setChosen({ attempt: index, check: markedCheck(value.attempts?.[index] ?? value, check), mark: 0 });
  const chooseReading = (name: string) => {
    prefersMarkdown = name === "markdown";
    setMarkdown(prefersMarkdown);
  };
  return (
    <article ref={root} class="case">
      <div class="heading">
        <h2 class="clip">{title ?? <Inline value={value.id} />}</h2>
        <Badge tone={value.status}>{value.relaxed ? "relaxed pass" : value.status}</Badge>
        <span class="dim clip grow">
          {[value.variant, value.group, value.where].filter(Boolean).map((fact) => (
            <span class="fact">
              <Inline value={fact ?? ""} />
            </span>
          ))}
        </span>
        <div class="toolbar">
          <Tabs label="Read texts" options={readings} value={markdown ? "markdown" : "written"} onChange={chooseReading} />
          {attemptActions?.(place.attempt)}
          {actions}
        </div>
      </div>
      {value.note && (
        <Notice tone="error">
          <Inline value={value.note} limit={2000} />
        </Notice>
      )}
      {value.attempts && <Attempts attempts={value.attempts} value={place.attempt} onChange={chooseAttempt} />}
      <div class="case-body">
        <Scroller key={place.attempt} label="Conversation" class="conversation">
          <Conversation input={attempt.input ?? value.input} reply={attempt.reply} fields={value.fields} reading={reading} />
        </Scroller>
        <Scroller label="Verdicts" class="verdicts">
          {value.attempts && <h3>attempt {place.attempt + 1}</h3>}
          <Verdicts attempt={attempt} place={place} onChoose={choose} />
          {value.attempts && (
            <>
              <h3>all attempts together</h3>
              <Verdicts attempt={value} onChoose={choose} />
            </>
          )}
        </Scroller>
      </div>
    </article>
  );
}

const readings = [
  ["written", "As written"],
  ["markdown", "Markdown"],
] as const;

/** Scrolls the conversation to the search or the current mark, or else to the answer. The page itself moves only if the reader asked. */
function reveal(pane: Element, isAsked: boolean) {
  const mark = pane.querySelector("mark.current");
  const found = isAsked ? null : pane.querySelector(".found");
  const target = found ?? mark ?? pane.querySelector(".answer") ?? pane.querySelector(".reply, .no-reply");
  if (!target) return;
  const top = target.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  const isInSight = top >= 0 && top < pane.clientHeight - 48;
  if (!isInSight) pane.scrollTop += top - pane.clientHeight / 3;
  if (isAsked) mark?.scrollIntoView({ block: "nearest" });
}

function Attempts({ attempts, value, onChange }: { attempts: Attempt[]; value: number; onChange: (index: number) => void }) {
  const options = attempts.map((attempt, i) => {
    const title = (
      <>
        <Inline value={attempt.name ?? String(i + 1)} limit={30} /> <Badge tone={attempt.status} />
      </>
    );
    return [i, title] as const;
  });
  return (
    <div class="heading attempts">
      <span class="dim">Attempt</span>
      <Tabs label="Attempt" options={options} value={value} onChange={onChange} />
    </div>
  );
}

interface VerdictsProps {
  attempt: Attempt;
  place?: Place;
  onChoose: (verdict: Verdict, mark: number) => void;
}

function Verdicts({ attempt, place, onChoose }: VerdictsProps) {
  const { reply, error, cut_off, verdicts } = attempt;
  const answer = reply?.messages.flatMap((message) => message.parts).find((part) => part.id === reply.answer)?.text;
  // What went wrong comes first, as there may be many checks.
  const ordered = [...verdicts.filter(isUnpassed), ...verdicts.filter((verdict) => !isUnpassed(verdict))];
  const [shown, more] = useFirst(ordered, 100);
  const problems: Verdict[] = [];
  if (error) problems.push({ check: "The case could not be graded", status: "error", reason: error });
  if (cut_off) problems.push({ check: "The reply was cut off", status: "fail", reason: "A limit or a filter ended it." });
  return (
    <>
      <ul>
        {[...problems, ...shown].map((verdict) => (
          <VerdictView
            key={verdict.check}
            verdict={verdict}
            answer={answer}
            current={place?.check === verdict.check ? place.mark : undefined}
            onChoose={(mark) => onChoose(verdict, mark)}
          />
        ))}
      </ul>
      {more}
    </>
  );
}
