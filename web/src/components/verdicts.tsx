// Each check's verdict on an attempt, with its reason and what it expected.

import { useMemo } from "preact/hooks";
import type { Finding, Verdict } from "../model";
import { difference } from "./difference";
import { number, scoreText } from "./format";
import { Badge, useFirst } from "./parts";
import { Inline, Text } from "./text";

function Values({ title, values, limit }: { title: string; values: string[]; limit: number }) {
  const [shown, more] = useFirst(values, 8);
  if (values.length === 0) return null;
  return (
    <div class={`values ${title}`}>
      <span class="dim small">{title}</span>
      {shown.map((value) => (
        <Text value={value} limit={limit} />
      ))}
      {more}
    </div>
  );
}

function Difference({ expected, answer }: { expected: string; answer: string }) {
  const pieces = useMemo(() => difference(expected, answer), [expected, answer]);
  if (!pieces) return null;
  return (
    <div class="difference">
      <span class="dim small">
        the reply <del>lacks</del> and <ins>adds</ins>
      </span>
      <div class="text">{pieces}</div>
    </div>
  );
}

function Findings({ findings }: { findings: Finding[] }) {
  const [shown, more] = useFirst(findings, 30);
  return (
    <>
      {shown.map(({ criterion, verdict, explanation }) => (
        <div class="finding">
          <Badge>
            <Inline value={verdict} limit={40} />
          </Badge>{" "}
          <Inline value={criterion} limit={2000} />
          <Text value={explanation} limit={2000} class="plain dim" />
        </div>
      ))}
      {more}
    </>
  );
}

interface VerdictProps {
  verdict: Verdict;
  /** The text that expected values are compared with. */
  answer?: string;
  /** The mark that the reader is on, where this is the verdict whose marks show. */
  current?: number;
  onChoose: (mark: number) => void;
}

export function VerdictView({ verdict, answer, current, onChoose }: VerdictProps) {
  const { check, status, reason, score, label, attempt, findings = [], expected = [], forbidden = [], marks = [] } = verdict;
  const isChosen = current !== undefined;
  const valueLimit = status === "pass" ? 120 : 600;
  const showsDifference = status !== "pass" && expected.length === 1 && answer !== undefined;
  return (
    <li class={`verdict ${isChosen ? "chosen" : ""}`} data-check={check}>
      <Badge tone={status} />
      <div>
        <div class="verdict-title">
          <b>
            <Inline value={check} />
          </b>
          {label && <Inline value={label} />}
          {score !== undefined && <span class="dim">score {scoreText(score)}</span>}
          <span class="grow" />
          {(marks.length > 0 || attempt) && (
            <button type="button" class="quiet" onClick={() => onChoose(isChosen ? (current + 1) % Math.max(marks.length, 1) : 0)}>
              {markButtonText(verdict, current)}
            </button>
          )}
        </div>
        {reason && <Text value={reason} limit={2000} class="plain dim" />}
        <Findings findings={findings} />
        <Values title="expected" values={expected} limit={valueLimit} />
        {showsDifference && <Difference expected={expected[0]} answer={answer} />}
        <Values title="forbidden" values={forbidden} limit={valueLimit} />
        {verdict.withheld && status !== "pass" && <p class="dim small">The forbidden values are left out of a page that may be shared.</p>}
      </div>
    </li>
  );
}

function markButtonText({ marks = [], attempt }: Verdict, current: number | undefined): string {
  if (current !== undefined && marks.length > 1) return `${number(current + 1)} of ${number(marks.length)} · Next`;
  return attempt ? `Show attempt ${attempt}` : "Show in text";
}
