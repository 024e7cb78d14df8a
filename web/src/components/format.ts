// Numbers and scores, as every page words them.

import type { Counts, MetricGate, Metrics } from "../model";

const grouped = new Intl.NumberFormat("en");

export function number(n: number): string {
  return grouped.format(n);
}

/** Returns "1 case" or "2,000 cases". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${number(n)} ${n === 1 ? noun : plural}`;
}

/** Returns a rate as a percentage, which is 0% or 100% only where that is exact. */
export function percent(rate: number): string {
  if (rate > 0 && rate < 0.001) return "<0.1%";
  if (rate > 0.999 && rate < 1) return ">99.9%";
  return `${(rate * 100).toFixed(1)}%`;
}

export function scoreText(score: number): string {
  return String(Number(Math.abs(score) < 1 ? score.toPrecision(4) : score.toFixed(2)));
}

export function money(dollars: number): string {
  const isSmall = dollars > 0 && dollars < 0.1;
  const digits = isSmall ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns the 95% Wilson interval of a rate. */
export function wilson(passed: number, total: number): [low: number, high: number] {
  if (total === 0) return [0, 1];
  const z = 1.959964;
  const centre = (passed + (z * z) / 2) / (total + z * z);
  const half = (z / (total + z * z)) * Math.sqrt((passed * (total - passed)) / total + (z * z) / 4);
  return [passed === 0 ? 0 : centre - half, passed === total ? 1 : centre + half];
}

export function onlyMeasures({ measured, unmeasured }: Pick<Counts, "measured" | "unmeasured">): boolean {
  return Boolean(measured || unmeasured);
}

/** Returns how many cases a rate is taken over. It is 0 where there is no rate. */
export function decided(counts: Counts): number {
  return onlyMeasures(counts) ? 0 : counts.passed + counts.failed + counts.errors;
}

/** Looks up a name that a user chose, which may be "constructor". */
export function own<Value>(record: Record<string, Value> | undefined, name: string): Value | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** Returns a check's figures, such as "mean 0.62 ± 0.04". */
export function figuresOf(metrics: Metrics | undefined): string[] {
  if (!metrics) return [];
  const { mean, stderr, corpus, macro_f1, unscored } = metrics;
  const figures = [];
  if (mean !== null) figures.push(`mean ${scoreText(mean)}${stderr === null ? "" : ` ± ${scoreText(Number(stderr.toPrecision(2)))}`}`);
  if (corpus !== undefined) figures.push(`corpus ${scoreText(corpus)}`);
  if (macro_f1 !== undefined) figures.push(`macro F1 ${scoreText(macro_f1)}`);
  if (unscored > 0) figures.push(`${number(unscored)} with no score`);
  return figures;
}

/** Says how a metric stands against its gate. */
export function gateText(name: string, { problem, value, min, max }: MetricGate): string {
  if (problem || value === null) return `${name} cannot meet its gate: ${problem}`;
  const bounds = [];
  if (min !== undefined) bounds.push(`at least ${min}`);
  if (max !== undefined) bounds.push(`at most ${max}`);
  return `${name} is ${value}, and must be ${bounds.join(" and ")}`;
}

/** Describes each gate on a metric that was not met. */
export function unmetGates(gates: Record<string, MetricGate> | undefined): string[] {
  return Object.entries(gates ?? {}).flatMap(([name, gate]) => (gate.passed ? [] : [gateText(name, gate)]));
}
