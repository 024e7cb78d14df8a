// Two runs side by side.

import type { ComparisonOverview, PairedSource } from "../comparison";
import { useLoaded } from "../components/hooks";
import { httpSource } from "../components/http";
import { SideBySide } from "../components/side-by-side";
import { address, authorized, call, type Run } from "./api";
import { compareHref, historyHref, Name, Revision, revisionText, runHref, Shown } from "./parts";
import { openRun } from "./run";

async function openComparison(idA: string[], idB: string[], signal: AbortSignal) {
  const path = ["runs", ...idB, "against", ...idA];
  const [a, b, comparison] = await Promise.all([
    openRun(idA, signal),
    openRun(idB, signal),
    call<ComparisonOverview>(address(path), { signal }),
  ]);
  const pairs: PairedSource = (change) => httpSource(address([...path, "cases"], { change }), authorized());
  return { a, b, comparison, pairs };
}

function RunLink({ letter, run }: { letter: string; run: Run }) {
  return (
    <span>
      {letter}:{" "}
      <a href={runHref(run)}>
        <Name value={run.outcome.name} /> at <Revision value={run.revision} />
      </a>
    </span>
  );
}

/** Each run is named by its session, and its place there. */
export function ComparePage({ a: idA, b: idB }: { a: string[]; b: string[] }) {
  return (
    <main class="fill">
      <Shown loaded={useLoaded((signal) => openComparison(idA, idB, signal), [])}>
        {({ a, b, comparison, pairs }) => (
          <>
            <div class="title">
              <h2>Changes</h2>
              <RunLink letter="A" run={a.run} />
              <RunLink letter="B" run={b.run} />
              <span class="grow" />
              <a href={compareHref(b.run, a.run)}>Swap</a>
              <a href={historyHref(b.run)}>Trend</a>
            </div>
            <SideBySide
              comparison={comparison}
              pairs={pairs}
              a={{ name: revisionText(a.run.revision), source: a.source }}
              b={{ name: revisionText(b.run.revision), source: b.source, overview: b.overview }}
            />
          </>
        )}
      </Shown>
    </main>
  );
}
