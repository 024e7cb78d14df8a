import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "./format";

export interface Loaded<Value> {
  /** While `loading`, this is still the last value, so that the page does not flicker. */
  value?: Value;
  error?: string;
  loading: boolean;
}

/** Calls `load` whenever one of `inputs` changes, and drops the answer to any earlier call. */
export function useLoaded<Value>(load: (signal: AbortSignal) => Promise<Value>, inputs: unknown[]): Loaded<Value> {
  const [last, setLast] = useState<{ inputs?: unknown[]; value?: Value; error?: string }>({});
  useEffect(() => {
    const call = new AbortController();
    const finish = (outcome: typeof last) => {
      if (!call.signal.aborted) setLast({ inputs, ...outcome });
    };
    load(call.signal).then(
      (value) => finish({ value }),
      (error) => finish({ error: messageOf(error) }),
    );
    return () => call.abort();
    // biome-ignore lint/correctness/useExhaustiveDependencies: the caller lists them
  }, inputs);
  const loading = !last.inputs?.every((input, i) => Object.is(input, inputs[i]));
  return { value: last.value, error: loading ? undefined : last.error, loading };
}

/** Returns the size of an element's content, in pixels. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current as HTMLElement;
    const measure = () => setSize({ width: target.clientWidth, height: target.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return size;
}
