// Plots, in plain SVG. Each gives its figures as text too.

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { money, number, percent, scoreText } from "./format";
import { useSize } from "./hooks";
import { Scroller } from "./parts";
import { Inline, visible } from "./text";
import "./plots.css";

export interface Rate {
  name: string;
  /** From 0 to 1, as are the ends of its interval. */
  rate: number;
  low?: number;
  high?: number;
}

function rateText({ rate, low, high }: Omit<Rate, "name">): string {
  return low === undefined || high === undefined ? percent(rate) : `${percent(rate)} (${percent(low)} to ${percent(high)})`;
}

/** One rate as a bar, with its interval, and a tick at any gate. */
export function RateBar({ rate, low = rate, high = rate, gate }: Omit<Rate, "name"> & { gate?: number }) {
  const x = (share: number) => `${share * 100}%`;
  return (
    <svg class="rate-bar" role="img" aria-label={rateText({ rate, low, high })}>
      <rect class="track" y="3" width="100%" height="8" rx="4" />
      <rect class="amount" y="3" width={x(rate)} height="8" rx="4" />
      <line class="whisker" x1={x(low)} x2={x(high)} y1="7" y2="7" />
      {[low, high].map((end) => (
        <line class="whisker" x1={x(end)} x2={x(end)} y1="3" y2="11" />
      ))}
      {gate !== undefined && <line class="gate" x1={x(gate)} x2={x(gate)} y1="-1" y2="15" />}
    </svg>
  );
}

export function RatePlot({ label, rates }: { label: string; rates: Rate[] }) {
  return (
    <table class="rate-plot" aria-label={label}>
      <tbody>
        {rates.map((rate) => (
          <tr>
            <th scope="row">
              <Inline value={rate.name} />
            </th>
            <td class="chart">
              <RateBar {...rate} />
            </td>
            <td class="number">{rateText(rate)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface Axis {
  from: number;
  to: number;
  ticks: [value: number, text: string][];
}

/** Returns an axis with round ticks that covers a range. */
function axisOver(low: number, high: number, text: (value: number) => string, { minStep = 0, steps = 5 } = {}): Axis {
  const rough = (high - low || 1) / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(minStep, power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10));
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  const values = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  return { from: first * step, to: last * step, ticks: values.map((value) => [value, text(value)]) };
}

function rateAxis(rates: Rate[]): Axis {
  const low = Math.min(0.95, ...rates.map((point) => point.low ?? point.rate));
  const high = Math.max(low + 0.05, ...rates.map((point) => point.high ?? point.rate));
  return axisOver(low, Math.min(high, 1), (rate) => `${Math.round(rate * 100)}%`, { minStep: 0.01 });
}

type Scale = (value: number) => number;

interface FrameProps {
  label: string;
  height: number;
  x: Axis;
  y: Axis;
  /** The plot's figures, a line each, for those who cannot see it. */
  figures: string[];
  draw: (x: Scale, y: Scale, width: number) => ComponentChildren;
}

const margin = { top: 14, right: 28, bottom: 26, left: 52 };

/** Axes and a grid, drawn at the size that they are shown at, so that text stays sharp and legible. */
function Frame({ label, height, x: across, y: up, figures, draw }: FrameProps) {
  const box = useRef<HTMLElement>(null);
  const width = Math.max(useSize(box).width, 200);
  const x: Scale = (value) => margin.left + ((value - across.from) / (across.to - across.from)) * (width - margin.left - margin.right);
  const y: Scale = (value) => height - margin.bottom - ((value - up.from) / (up.to - up.from)) * (height - margin.top - margin.bottom);
  const longest = Math.max(1, ...across.ticks.map(([, text]) => text.length));
  const everyNth = Math.ceil((across.ticks.length * (longest * 7 + 12)) / (width - margin.left));
  return (
    <figure ref={box} class="plot">
      <svg width={width} height={height} aria-label={label}>
        <g>
          {up.ticks.map(([value, text]) => (
            <>
              <line class="grid" x1={margin.left} x2={width - margin.right} y1={y(value)} y2={y(value)} />
              <text x={margin.left - 8} y={y(value) + 4} text-anchor="end">
                {text}
              </text>
            </>
          ))}
          {across.ticks
            .filter((_, i) => i % everyNth === 0)
            .map(([value, text]) => (
              <text x={x(value)} y={height - 8} text-anchor="middle">
                {text}
              </text>
            ))}
        </g>
        {draw(x, y, width)}
      </svg>
      <figcaption class="visually-hidden">{`${label}: ${figures.join("; ")}`}</figcaption>
    </figure>
  );
}

/** The spread of scores. */
export function Histogram({ label, bins }: { label: string; bins: { from: number; to: number; count: number }[] }) {
  if (bins.length === 0) return null;
  const binText = (bin: (typeof bins)[0]) => `${scoreText(bin.from)} to ${scoreText(bin.to)}: ${number(bin.count)}`;
  const filled = bins.filter((bin) => bin.count > 0);
  const draw = (x: Scale, y: Scale) =>
    filled.map((bin) => {
      // A bin of one case stays in sight beside a bin of a million.
      const height = Math.max(y(0) - y(bin.count), 2);
      return (
        <rect
          class="amount"
          x={x(bin.from) + 0.5}
          y={y(0) - height}
          width={Math.max(x(bin.to) - x(bin.from) - 1, 1)}
          height={height}
          rx="1.5"
        >
          <title>{binText(bin)}</title>
        </rect>
      );
    });
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  // The axis ends with the bins, as a rounder one would suggest scores that cannot be.
  const from = bins[0].from;
  const to = bins[bins.length - 1].to;
  const slack = (to - from) / 1000;
  const ticks = axisOver(from, to, scoreText, { steps: 7 }).ticks.filter(([value]) => value > from - slack && value < to + slack);
  const x = { from, to, ticks };
  const y = axisOver(0, Math.max(...bins.map((bin) => bin.count)), compact.format, { minStep: 1 });
  return <Frame label={label} height={150} x={x} y={y} figures={filled.map(binText)} draw={draw} />;
}

function Point({ point, cx, y, text }: { point: Rate; cx: number; y: Scale; text: string }) {
  return (
    <>
      <line class="interval" x1={cx} x2={cx} y1={y(point.low ?? point.rate)} y2={y(point.high ?? point.rate)} />
      <circle class="point" cx={cx} cy={y(point.rate)} r="4.5">
        <title>{text}</title>
      </circle>
    </>
  );
}

/** Quality against cost. A line joins the variants that no cheaper one beats. */
export function CostPlot({ label, points }: { label: string; points: (Rate & { cost: number })[] }) {
  const pointText = (point: (typeof points)[0]) => `${visible(point.name)}: ${rateText(point)} for ${money(point.cost)}`;
  const byCost = points.toSorted((a, b) => a.cost - b.cost || b.rate - a.rate);
  const frontier = byCost.filter((point, i) => byCost.slice(0, i).every((cheaper) => cheaper.rate < point.rate));
  const draw = (x: Scale, y: Scale, width: number) => (
    <>
      <polyline class="frontier" points={frontier.map((point) => `${x(point.cost)},${y(point.rate)}`).join(" ")} />
      {byCost.map((point) => {
        const isOnRight = x(point.cost) > width * 0.7;
        return (
          <>
            <Point point={point} cx={x(point.cost)} y={y} text={pointText(point)} />
            <text
              class="name"
              x={x(point.cost) + (isOnRight ? -9 : 9)}
              y={y(point.rate) + (isOnRight ? -7 : 14)}
              text-anchor={isOnRight ? "end" : "start"}
            >
              {visible(point.name, 28)}
            </text>
          </>
        );
      })}
    </>
  );
  const x = axisOver(0, Math.max(0, ...points.map((point) => point.cost)), money);
  return <Frame label={label} height={240} x={x} y={rateAxis(points)} figures={byCost.map(pointText)} draw={draw} />;
}

/** A rate over revisions, the oldest first. A point with an `href` is a link. */
export function TrendPlot({ label, points }: { label: string; points: (Rate & { href?: string })[] }) {
  const pointText = (point: Rate) => `${visible(point.name)}: ${rateText(point)}`;
  const draw = (x: Scale, y: Scale) => (
    <>
      <polyline class="trend" points={points.map((point, i) => `${x(i)},${y(point.rate)}`).join(" ")} />
      {points.map((point, i) => {
        const dot = <Point point={point} cx={x(i)} y={y} text={pointText(point)} />;
        if (!point.href) return dot;
        return (
          <a href={point.href} aria-label={pointText(point)}>
            {dot}
          </a>
        );
      })}
    </>
  );
  const x: Axis = { from: -0.5, to: Math.max(points.length, 1) - 0.5, ticks: points.map((point, i) => [i, visible(point.name, 12)]) };
  return <Frame label={label} height={200} x={x} y={rateAxis(points)} figures={points.map(pointText)} draw={draw} />;
}

interface ConfusionProps {
  label: string;
  classes: string[];
  /** By row and then by column, in the order of `classes`. */
  counts: number[][];
  rowTitle?: string;
  columnTitle?: string;
  onPick?: (row: number, column: number) => void;
}

/** A confusion matrix. It is a table, shaded by each count's share of its row. */
export function ConfusionMatrix({ label, classes, counts, rowTitle = "expected", columnTitle = "given", onPick }: ConfusionProps) {
  const cell = (row: number, column: number, total: number) => {
    const n = counts[row][column];
    const button = (
      <button type="button" class="count" onClick={() => onPick?.(row, column)}>
        {number(n)}
      </button>
    );
    return (
      <td class={row === column ? "agrees" : "differs"} style={{ "--share": n === 0 ? "0%" : `${8 + (32 * n) / total}%` }}>
        {onPick && n > 0 ? button : number(n)}
      </td>
    );
  };
  return (
    <Scroller label={label}>
      <table class="confusion">
        <thead>
          <tr>
            <td class="dim small">
              {rowTitle} ↓ {columnTitle} →
            </td>
            {classes.map((name) => (
              <th scope="col">
                <Inline value={name} limit={24} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {classes.map((name, row) => {
            const total = counts[row].reduce((sum, n) => sum + n, 0);
            return (
              <tr>
                <th scope="row">
                  <Inline value={name} limit={40} />
                </th>
                {classes.map((_, column) => cell(row, column, total))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroller>
  );
}
