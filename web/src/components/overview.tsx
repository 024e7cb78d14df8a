// A run at a glance.

import type { ComponentChildren } from "preact";
import type { Counts, Group, Metrics, Overview, Spread, Variant } from "../model";
import { count, decided, duration, figuresOf, gateText, money, number, own, percent, scoreText } from "./format";
import { Badge, Card, Scroller, useFirst } from "./parts";
import { ConfusionMatrix, CostPlot, Histogram } from "./plots";
import { CountLink, type Figure, type OnFilter, RateTable } from "./rate-table";
import { Inline, Text, visible } from "./text";
import "./overview.css";

interface Props {
  overview: Overview;
  /** Called with the cases behind a count that was pressed. `setParams(onlyQuery(query))` lists them. */
  onFilter?: OnFilter;
}

export function RunOverview({ overview, onFilter }: Props) {
  const { summary, checks } = overview;
  const entries = checks.flatMap((name): [string, Counts][] => {
    const counts = own(summary.checks, name);
    return counts ? [[name, counts]] : [];
  });
  const figures: Figure<Counts>[] = [{ title: "scores", cell: (counts) => figuresOf(counts.metrics).join(", ") }];
  return (
    <div class="overview">
      <Headline overview={overview} />
      <Variants overview={overview} onFilter={onFilter} />
      {entries.length > 0 && (
        <Card id="checks" title="Checks">
          <RateTable by="check" title="check" entries={entries} figures={figures} onFilter={onFilter} />
        </Card>
      )}
      <Causes overview={overview} onFilter={onFilter} />
      <Groups overview={overview} onFilter={onFilter} />
      <div class="plots">
        {overview.spreads?.map((spread) => (
          <SpreadCard spread={spread} metrics={own(summary.checks, spread.check)?.metrics} />
        ))}
      </div>
      {entries.map(([name, { metrics }]) => metrics?.confusion && <Labels check={name} metrics={metrics} />)}
    </div>
  );
}

function Stat({ title, detail, children }: { title: string; detail?: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{title}</dt>
      <dd>
        {children}
        {detail && <small>{detail}</small>}
      </dd>
    </div>
  );
}

/** Returns the figures for k of 1, the largest k, and few enough between to read. */
function someK(byK: Record<string, number> | undefined): [string, number][] {
  const all = Object.entries(byK ?? {});
  return all.filter(([k], i) => all.length <= 5 || i === all.length - 1 || ["1", "2", "5", "10"].includes(k));
}

function Headline({ overview: { summary, headline, fault, min_pass_rate } }: Props) {
  const { interval, usage, cost, latency_ms, spent, reused } = summary;
  return (
    <section class="card headline">
      <h2>
        <Badge tone={summary.state} /> <Inline value={headline} limit={1000} /> {summary.partial && <Badge tone="error">partial</Badge>}
      </h2>
      {fault && <Text value={fault} />}
      <dl class="stats">
        {decided(summary) > 0 && (
          <Stat title="pass rate" detail={`${percent(interval[0])} to ${percent(interval[1])}`}>
            {percent(summary.pass_rate)}
          </Stat>
        )}
        {min_pass_rate !== undefined && (
          <Stat title="gate" detail="must pass">
            {percent(min_pass_rate)}
          </Stat>
        )}
        <Stat title="cases" detail={summary.skipped ? `${number(summary.skipped)} skipped` : undefined}>
          {number(summary.cases)}
        </Stat>
        <Stat title="failed">{number(summary.failed)}</Stat>
        <Stat title="errors">{number(summary.errors)}</Stat>
        {summary.cut_off > 0 && <Stat title="replies cut off">{number(summary.cut_off)}</Stat>}
        {summary.empty > 0 && <Stat title="empty replies">{number(summary.empty)}</Stat>}
        {someK(summary.pass_at_k).map(([k, rate]) => {
          const all = own(summary.pass_hat_k, k);
          return (
            <Stat title={`pass@${k}`} detail={k === "1" || all === undefined ? undefined : `pass^${k} ${percent(all)}`}>
              {percent(rate)}
            </Stat>
          );
        })}
        {typeof cost === "number" && <Stat title="cost">{money(cost)}</Stat>}
        {usage && (
          <Stat title="tokens out" detail={`${number(usage.input_tokens)} in`}>
            {number(usage.output_tokens)}
          </Stat>
        )}
        {latency_ms && (
          <Stat title="median latency" detail={`p95 ${duration(latency_ms.p95)}`}>
            {duration(latency_ms.p50)}
          </Stat>
        )}
        {spent && (
          <Stat title="spent" detail={reused && `${count(reused.replies + reused.answers, "call")} reused`}>
            {spent.cost === undefined ? count(spent.input_tokens + spent.output_tokens, "token") : money(spent.cost)}
          </Stat>
        )}
      </dl>
      {Object.entries(summary.gates ?? {}).map(([name, gate]) => (
        <p class="gate">
          <Badge tone={gate.passed ? "pass" : "fail"}>{gate.passed ? "gate met" : "gate not met"}</Badge>{" "}
          <Inline value={gateText(name, gate)} />
        </p>
      ))}
      {summary.unapplied?.map((name) => (
        <p>
          <Badge tone="error" /> <Inline value={name} /> applied to no case.
        </p>
      ))}
    </section>
  );
}

function Causes({ overview: { causes = [], other_errors }, onFilter }: Props) {
  const [shown, more] = useFirst(causes, 10);
  if (causes.length === 0) return null;
  return (
    <Card id="causes" title="Errors by cause">
      <table class="causes">
        <tbody>
          {shown.map(({ check, text, count }) => (
            <tr>
              <td class="number">
                <CountLink n={count} tone="error" query={{ check, cause: text }} onFilter={onFilter} />
              </td>
              <td>
                {check && (
                  <b>
                    <Inline value={check} />{" "}
                  </b>
                )}
                <Inline value={text} limit={600} />
              </td>
            </tr>
          ))}
          {!more && Boolean(other_errors) && (
            <tr>
              <td class="number">{number(other_errors ?? 0)}</td>
              <td class="dim">with rarer causes</td>
            </tr>
          )}
        </tbody>
      </table>
      {more}
    </Card>
  );
}

/** Returns a column for each check, with its rate or its mean score. */
function checkFigures(checks: string[]): Figure<Group>[] {
  return checks.map((check) => ({
    title: check,
    cell(group) {
      const counts = own(group.checks, check);
      if (counts && decided(counts) > 0) return percent(counts.pass_rate);
      const mean = counts?.metrics?.mean;
      return typeof mean === "number" ? scoreText(mean) : "";
    },
  }));
}

function Groups({ overview: { summary, checks, group_by = "group" }, onFilter }: Props) {
  const worstFirst = Object.entries(summary.groups ?? {}).sort(([, a], [, b]) => a.pass_rate - b.pass_rate);
  if (worstFirst.length === 0) return null;
  return (
    <Card id="groups" title={`By ${visible(group_by)}`} actions={<span class="dim">the lowest rate first</span>}>
      <RateTable by="group" title={group_by} entries={worstFirst} figures={checkFigures(checks)} onFilter={onFilter} />
    </Card>
  );
}

function standing({ best, against_best }: Variant): ComponentChildren {
  if (best) return <Badge tone="pass">best</Badge>;
  if (!against_best) return "";
  const points = `${(against_best.difference * 100).toFixed(1)} points`;
  return against_best.significant ? points : <span class="dim">{points}, within noise</span>;
}

function Variants({ overview: { summary, checks, min_pass_rate }, onFilter }: Props) {
  const entries = Object.entries(summary.variants ?? {});
  if (entries.length === 0) return null;
  const figures: Figure<Variant>[] = [
    { title: "state", cell: ({ state }) => <Badge tone={state} /> },
    { title: "against the best", cell: standing },
    { title: "cost", cell: ({ cost }) => (typeof cost === "number" ? money(cost) : "") },
    { title: "median latency", cell: ({ latency_ms }) => latency_ms && duration(latency_ms.p50) },
    ...checkFigures(checks),
  ];
  const points = entries.flatMap(([name, variant]) => {
    const { cost, pass_rate: rate, interval } = variant;
    return typeof cost === "number" && decided(variant) > 0 ? [{ name, cost, rate, low: interval[0], high: interval[1] }] : [];
  });
  return (
    <>
      <Card id="variants" title="Variants">
        <RateTable by="variant" title="variant" entries={entries} figures={figures} gate={min_pass_rate} onFilter={onFilter} />
      </Card>
      {points.length > 1 && (
        <Card title="Pass rate against cost">
          <CostPlot label="Pass rate against cost" points={points} />
        </Card>
      )}
    </>
  );
}

function SpreadCard({ spread: { check, from, step, counts }, metrics }: { spread: Spread; metrics?: Metrics }) {
  const bins = counts.map((count, i) => ({ from: from + i * step, to: from + (i + 1) * step, count }));
  const title = `Scores of ${visible(check)}`;
  return (
    <Card title={title} actions={<span class="dim">{figuresOf(metrics)[0]}</span>}>
      <Histogram label={title} bins={bins} />
    </Card>
  );
}

/** Past this, a matrix is too large to read. */
const maxClasses = 30;

function Labels({ check, metrics }: { check: string; metrics: Metrics }) {
  const { confusion = {}, precision, recall, f1 } = metrics;
  const classes = [...new Set([...Object.keys(confusion), ...Object.values(confusion).flatMap(Object.keys)])].sort();
  const [shown, more] = useFirst(classes, maxClasses);
  const title = `Labels of ${visible(check)}`;
  const countsOf = (expected: string) => classes.map((given) => own(own(confusion, expected), given) ?? 0);
  return (
    <Card
      title={title}
      class="labels"
      actions={metrics.accuracy !== undefined && <span class="dim">accuracy {percent(metrics.accuracy)}</span>}
    >
      <div class="body">
        {classes.length <= maxClasses && <ConfusionMatrix label={title} classes={classes} counts={classes.map(countsOf)} />}
        <Scroller label={`Precision and recall of ${visible(check)}`}>
          <table>
            <thead>
              <tr>
                <th>label</th>
                <th class="number">precision</th>
                <th class="number">recall</th>
                <th class="number">F1</th>
              </tr>
            </thead>
            <tbody>
              {shown.map((name) => (
                <tr>
                  <td>
                    <Inline value={name} />
                  </td>
                  {[precision, recall, f1].map((figures) => (
                    <td class="number">{own(figures, name)?.toFixed(3)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
          {more}
        </Scroller>
      </div>
    </Card>
  );
}
