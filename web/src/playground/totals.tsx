// The lines above and below the table: the run's verdict, and its agreement with the user's marks.

import { count, figuresOf, number, own, unmetGates } from "../components/format";
import { Badge } from "../components/parts";
import { Inline } from "../components/text";
import type { View } from "./session";
import type { Agreement, Totals } from "./table";

function headlineOf({ cases, passed, measured, checks, summary }: Totals): string {
  const rate =
    measured > 0 ? `${number(measured)} of ${count(cases, "case")} measured` : `${number(passed)} of ${count(cases, "case")} passed`;
  const metrics = checks.flatMap((name) => {
    const figures = figuresOf(own(summary?.checks, name)?.metrics);
    return figures.length > 0 ? [`${name}: ${figures.join(", ")}`] : [];
  });
  return [rate, ...metrics, ...unmetGates(summary?.gates)].join(" · ");
}

function standing({ problems, failure, graded }: View): [state: string | undefined, text: string] {
  if (problems.length > 0) return [undefined, `The suite has ${count(problems.length, "problem")}.`];
  if (failure) return ["error", failure];
  if (!graded) return [undefined, "Grading…"];
  const state = graded.awaitsJudges ? "judges not run" : (graded.summary?.state ?? "error");
  return [state, graded.fault || headlineOf(graded)];
}

export function Headline({ view }: { view: View }) {
  const [state, text] = standing(view);
  return (
    <span id="summary" class="grow" role="status">
      {state && <Badge tone={state === "relaxed" ? "pass" : state}>{state}</Badge>}
      <Inline value={text} limit={2000} />
    </span>
  );
}

function agreementText({ check, marks, agreed, wronglyPassed, wronglyFailed }: Agreement): string {
  const rest = {
    "wrongly passed": wronglyPassed,
    "wrongly failed": wronglyFailed,
    undecided: marks - agreed - wronglyPassed - wronglyFailed,
  };
  const details = Object.entries(rest).flatMap(([what, n]) => (n > 0 ? [`${n} ${what}`] : []));
  const aside = details.length > 0 ? ` (${details.join(", ")})` : "";
  return `${check ?? "The suite"} agrees with ${agreed} of ${count(marks, "mark")}${aside}.`;
}

export function Agreements({ agreements }: { agreements: Agreement[] }) {
  const hint = "Mark cases as should pass or should fail, to see how far the checks agree with you.";
  return (
    <span id="agreement">
      <Inline value={agreements.map(agreementText).join(" ") || hint} limit={2000} />
    </span>
  );
}
