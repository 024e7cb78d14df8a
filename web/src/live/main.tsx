// The gateway's live page. It asks for the counts every second, and reloads the calls when there are more.

import "../components/base.css";
import { useEffect, useState } from "preact/hooks";
import { count, messageOf } from "../components/format";
import { fetchJSON } from "../components/http";
import { mount, TopBar } from "../components/page";
import { Badge, Notice } from "../components/parts";
import { Text } from "../components/text";
import { Calls } from "./calls";
import type { LiveState } from "./model";
import { Checks, Outcomes, totalOf } from "./totals";
import "../components/overview.css";
import "./page.css";

const pauseMilliseconds = 1000;

/** Returns the last state that the gateway gave, and why there is no newer one. */
function useLiveState(): { state?: LiveState; error?: string } {
  const [last, setLast] = useState<{ state?: LiveState; error?: string }>({});
  useEffect(() => {
    const ask = async () => {
      try {
        setLast({ state: await fetchJSON<LiveState>("live/state") });
      } catch (error) {
        setLast(({ state }) => ({ state, error: messageOf(error) }));
      }
      // A hidden tab draws no frames, and so asks nothing of the gateway.
      setTimeout(() => requestAnimationFrame(ask), pauseMilliseconds);
    };
    ask();
  }, []);
  return last;
}

function Troubles({ state: { failed_reload, trouble } }: { state: LiveState }) {
  return (
    <>
      {failed_reload && (
        <Notice tone="fail">
          <p>The reload at {new Date(failed_reload.time).toLocaleString()} failed, so the gateway still runs the suite shown here.</p>
          <Text value={failed_reload.error} />
        </Notice>
      )}
      {trouble && <Notice tone="error">{trouble}</Notice>}
    </>
  );
}

function Live() {
  const { state, error } = useLiveState();
  return (
    <>
      <TopBar name="gateway">
        {state && (
          <span class="dim grow">
            suite <code id="suite">{state.suite}</code> · {count(totalOf(state), "call")} {state.recorded && <Badge>recording</Badge>}
          </span>
        )}
      </TopBar>
      <main class="fill live">
        {error && <Notice tone="fail">{error} What is shown here may be out of date.</Notice>}
        {state && (
          <>
            <Troubles state={state} />
            <div class="totals">
              <Outcomes state={state} />
              <Checks state={state} />
            </div>
            <Calls state={state} />
          </>
        )}
      </main>
    </>
  );
}

mount(<Live />);
