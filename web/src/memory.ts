// Whole cases that a page holds itself, as a source. Package caseindex answers the same queries in Go.

import type { Attempt, Case, CaseSource, Message, Query, Reply, Row, Status, Summary, VerdictFilter } from "./model";

/** Lists the cases in the order given. `lacking` is how many others the run has, and `groups` are its summary's. */
export function memorySource(cases: readonly Case[], lacking = 0, groups?: Groups): CaseSource {
  const byKey = new Map(cases.map((one) => [one.key, one]));
  // A table asks for one query's rows many times as it scrolls.
  let last: { query: Query; found: Case[] } | undefined;
  const list = (query: Query) => {
    if (last?.query !== query) last = { query, found: find(cases, query, groups) };
    return last.found;
  };
  return {
    async page(query, offset, limit) {
      const found = list(query);
      return { rows: found.slice(offset, offset + limit).map(rowOf), total: found.length, lacking };
    },
    async place(query, key) {
      return placeIn(list(query), key);
    },
    async case(key) {
      return byKey.get(key);
    },
  };
}

export function placeIn(list: readonly Case[], key: string): number | undefined {
  const at = list.findIndex((one) => one.key === key);
  return at < 0 ? undefined : at;
}

/** Returns the cases that a query lists, in its order. */
export function find(cases: readonly Case[], query: Query, groups?: Groups): Case[] {
  const { search, group, variant, sort, order } = query;
  const phrase = fold(search ?? "");
  const found = cases.filter(
    (one) =>
      hasVerdict(one, query) &&
      hasCause(one, query) &&
      (!group || isInGroup(one, group, groups)) &&
      (!variant || variant === one.variant) &&
      (!phrase || searchedText(one).includes(phrase)),
  );
  if (!sort) return found;
  const direction = order === "desc" ? -1 : 1;
  const scoreOf = (one: Case) => one.verdicts.find(({ check }) => check === sort)?.score;
  const scored = found.filter((one) => scoreOf(one) !== undefined);
  scored.sort((a, b) => direction * ((scoreOf(a) as number) - (scoreOf(b) as number)));
  return [...scored, ...found.filter((one) => scoreOf(one) === undefined)];
}

type Groups = Summary["groups"];

/** Also takes the two names that a summary makes up: for cases with no group, and for groups past its limit. */
function isInGroup({ group = "(none)" }: Case, wanted: string, groups: Groups): boolean {
  return group === wanted || (wanted === "(others)" && groups !== undefined && !Object.hasOwn(groups, group));
}

function hasVerdict(one: Case, { check, verdict, cause }: Query): boolean {
  const wanted = verdict || (check && !cause ? "unpassed" : undefined);
  if (!wanted) return true;
  if (wanted === "relaxed") return Boolean(one.relaxed);
  if (!check) return isAmong(one.status, wanted);
  // A case that could not be graded counts as an error of every check.
  if (one.verdicts.length === 0) return isAmong("error", wanted);
  return one.verdicts.some((own) => own.check === check && isAmong(own.status, wanted));
}

function isAmong(status: Status, wanted: VerdictFilter): boolean {
  return wanted === "unpassed" ? status === "fail" || status === "error" : status === wanted;
}

function hasCause(one: Case, { check, cause }: Query): boolean {
  if (!cause) return true;
  if (!check && one.error === cause) return true;
  return one.verdicts.some((own) => own.status === "error" && own.reason === cause && (!check || own.check === check));
}

/** Going both ways makes one letter of each set, such as σ, ς and Σ. */
function fold(text: string): string {
  return text.normalize().toLowerCase().toUpperCase();
}

const searchedTexts = new WeakMap<Case, string>();

function searchedText(one: Case): string {
  let text = searchedTexts.get(one);
  if (text === undefined) {
    const attempts = [one, ...(one.attempts ?? [])];
    const texts = [one.id, one.group, one.variant, ...attempts.flatMap(textsOf), ...(one.fields ?? []).map((field) => field.text)];
    // No one can type this, so no phrase runs from one text into the next.
    text = fold(texts.filter(Boolean).join("\0"));
    searchedTexts.set(one, text);
  }
  return text;
}

function textsOf({ error, input = [], reply, verdicts }: Attempt): (string | undefined)[] {
  const parts = [...input, ...(reply?.messages ?? [])].flatMap((message) => message.parts);
  const findings = verdicts.flatMap((verdict) => verdict.findings ?? []);
  return [
    error,
    ...parts.flatMap((part) => [part.name, part.text]),
    ...(reply?.contexts ?? []),
    ...verdicts.flatMap((verdict) => [verdict.reason, ...(verdict.expected ?? [])]),
    ...findings.flatMap((finding) => [finding.criterion, finding.explanation]),
  ];
}

/** Returns a case as a table has it, as Case.Row does in Go. A table shortens its texts. */
export function rowOf(one: Case): Row {
  const { key, id, group, variant, status, relaxed, attempts = [one] } = one;
  const typical = attempts.find((attempt) => attempt.status === status) ?? attempts[0];
  const cells = one.verdicts.map(({ check, status, score, label }) => ({ check, status, score, label }));
  return {
    key,
    id,
    group,
    variant,
    status,
    relaxed,
    input: lastWords(one.input),
    reply: preview(typical?.reply),
    reason: reasonOf(one),
    cells,
  };
}

function lastWords(input: Message[] = []): string | undefined {
  const wordsOf = ({ role, parts }: Message) => parts.find(({ kind }) => kind === "field" || (role === "user" && kind === "text"));
  return input.map(wordsOf).findLast(Boolean)?.text;
}

/** Returns the answer, or else the refusal or the first call. */
function preview(reply: Reply | undefined): string | undefined {
  const part = reply?.messages.at(-1)?.parts.find(({ kind, text }) => kind === "call" || (text && (kind === "text" || kind === "refusal")));
  return part?.kind === "call" ? `${part.name}(${part.text})` : part?.text;
}

function reasonOf({ status, verdicts, error }: Case): string | undefined {
  if (!isAmong(status, "unpassed")) return undefined;
  const verdict = verdicts.find((own) => own.status === status);
  return verdict ? `${verdict.check}: ${verdict.reason}` : (error ?? "the reply was cut off or filtered");
}
