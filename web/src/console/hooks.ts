import { useCallback, useState } from "preact/hooks";
import { type Loaded, useLoaded } from "../components/hooks";
import { call } from "./api";

export interface Answer<Value> extends Loaded<Value> {
  /** Asks again. The value stays meanwhile, and so does all that the page holds. */
  reload: () => void;
}

/** Returns what the API answers at an address. */
export function useAnswer<Value>(url: string): Answer<Value> {
  const [turn, setTurn] = useState(0);
  const loaded = useLoaded((signal) => call<Value>(url, { signal }), [url, turn]);
  const reload = useCallback(() => setTurn((before) => before + 1), []);
  return { ...loaded, reload };
}

export interface Action {
  /** Does nothing while an earlier one is under way, so that a double click is one click. */
  run: (action: () => Promise<unknown>) => void;
  busy: boolean;
  failure?: unknown;
}

/** Follows one action at a time. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; failure?: unknown }>({ busy: false });
  const run = (action: () => Promise<unknown>) => {
    if (state.busy) return;
    setState({ busy: true });
    action().then(
      () => setState({ busy: false }),
      (failure) => setState({ busy: false, failure }),
    );
  };
  return { ...state, run };
}

/** Is useState for typed text, which outlasts a reload, a visit to another page and a change of key. */
export function useKeptText(name: string): [string, (text: string) => void] {
  const item = `assay-text ${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(item) ?? "");
  const keep = (changed: string) => {
    setText(changed);
    sessionStorage.setItem(item, changed);
  };
  return [text, keep];
}
