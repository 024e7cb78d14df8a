// A person's own verdicts. The server keeps them, and the page shows only what it has kept.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Column } from "../components/columns";
import { messageOf, own } from "../components/format";
import { fetchJSON } from "../components/http";
import { Badge } from "../components/parts";
import type { Case } from "../model";
import { type Run, urlOf } from "./runs";

type Mark = "right" | "wrong" | "";

/** Each attempt's mark, by the case's key. */
type ByCase = Record<string, Mark[]>;

export interface Marks {
  byCase: ByCase;
  error?: string;
  /** Gives an attempt the mark, or takes it away if it has it. */
  toggle(key: string, attempt: number, mark: Mark): void;
}

function markOf(byCase: ByCase, key: string, attempt: number): Mark {
  return own(byCase, key)?.[attempt] ?? "";
}

export function useMarks(run: Run): Marks {
  const [state, setState] = useState<{ byCase: ByCase; error?: string }>({ byCase: {} });
  // One request at a time, so that two quick presses are kept in their order.
  const queue = useRef(Promise.resolve(state.byCase));
  const send = (request: (byCase: ByCase) => RequestInit) => {
    queue.current = queue.current.then(async (byCase) => {
      try {
        const kept = await fetchJSON<ByCase>(urlOf(run.id, "/marks"), request(byCase));
        setState({ byCase: kept });
        return kept;
      } catch (error) {
        setState({ byCase, error: messageOf(error) });
        return byCase;
      }
    });
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: the marks are fetched once, and each change answers with all of them
  useEffect(() => send(() => ({})), []);
  const toggle = (key: string, attempt: number, mark: Mark) =>
    send((byCase) => {
      const body = { case: Number(key), attempt, mark: markOf(byCase, key, attempt) === mark ? "" : mark };
      // With keepalive it is sent even if the tab closes.
      return { method: "PUT", body: JSON.stringify(body), keepalive: true };
    });
  return { ...state, toggle };
}

const choices = [
  { mark: "right", title: "Right", key: "r", tone: "pass" },
  { mark: "wrong", title: "Wrong", key: "w", tone: "fail" },
] as const;

export function markColumn({ byCase }: Marks): Column {
  return {
    key: "mark",
    title: "your mark",
    width: 5.5,
    cell: (row) => {
      const marks = own(byCase, row.key) ?? [];
      const given = choices.filter(({ mark }) => marks.includes(mark));
      if (given.length === 0) return null;
      return given.length > 1 ? <Badge>mixed</Badge> : <Badge tone={given[0].tone}>{given[0].mark}</Badge>;
    },
  };
}

/** Marks the attempt that is shown. */
export function MarkButtons({ value, attempt, marks }: { value: Case; attempt: number; marks: Marks }) {
  const hasReply = Boolean((value.attempts?.[attempt] ?? value).reply);
  const toggle = useRef((_: Mark) => {});
  toggle.current = (mark) => hasReply && marks.toggle(value.key, attempt, mark);
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const isTyping = (event.target as HTMLElement).closest("input, textarea, select, dialog");
      const choice = choices.find(({ key }) => key === event.key);
      if (choice && !isTyping && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) toggle.current(choice.mark);
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  if (!hasReply) return null;
  return (
    <fieldset class="tabs marking" aria-label={value.attempts ? `Your mark for attempt ${attempt + 1}` : "Your mark"}>
      {choices.map(({ mark, title, key }) => (
        <button
          type="button"
          value={mark}
          title={`The reply is ${mark} (${key.toUpperCase()})`}
          aria-keyshortcuts={key}
          aria-pressed={markOf(marks.byCase, value.key, attempt) === mark}
          onClick={() => toggle.current(mark)}
        >
          {title}
        </button>
      ))}
    </fieldset>
  );
}
