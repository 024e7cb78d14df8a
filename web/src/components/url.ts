// A page's state, kept in the address's fragment: "#check=tone", or "#run/7?check=tone" where the page has routes.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Query, queryParameters } from "../model";

/** New values by name. An empty or undefined one is removed. */
export type Changes = Record<string, string | undefined>;

/** "push" makes a step that Back undoes, and "replace" amends the current one. */
export type SetParams = (changes: Changes, step?: "push" | "replace") => void;

function split(hash: string): [route: string, params: string] {
  const fragment = hash.slice(1);
  const at = fragment.indexOf("?");
  if (at >= 0) return [fragment.slice(0, at), fragment.slice(at + 1)];
  return fragment.includes("=") ? ["", fragment] : [fragment, ""];
}

// The History API announces none of the page's own changes.
const changed = "assay-address";

export const setParams: SetParams = (changes, step = "push") => {
  const [route, before] = split(location.hash);
  const params = new URLSearchParams(before);
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  if (String(params) === before) return;
  const address = `#${[route, String(params)].filter(Boolean).join("?")}`;
  if (step === "push") history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  dispatchEvent(new Event(changed));
};

function useHash(): string {
  const [, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = () => setHash(location.hash);
    const listening = new AbortController();
    for (const event of ["hashchange", changed]) addEventListener(event, update, { signal: listening.signal });
    update();
    return () => listening.abort();
  }, []);
  return location.hash;
}

/** Returns what comes before the parameters, such as "run/7". */
export function useRoute(): string {
  return split(useHash())[0];
}

export function useParams(): [URLSearchParams, SetParams] {
  const [, text] = split(useHash());
  return [useMemo(() => new URLSearchParams(text), [text]), setParams];
}

/** Returns the members of a query that are set, as URL parameters. */
export function queryParams(query: Query): URLSearchParams {
  return new URLSearchParams(queryParameters.flatMap((name) => (query[name] ? [[name, query[name]]] : [])));
}

/** Returns the query in the address. It is the same object until one of its members changes. */
export function useQuery(): Query {
  const [params] = useParams();
  const text = String(queryParams(Object.fromEntries(params)));
  return useMemo(() => Object.fromEntries(new URLSearchParams(text)), [text]);
}

/** Returns the changes that make a query the whole of the address's, and close the open case. */
export function onlyQuery(query: Query): Changes {
  return { ...Object.fromEntries(queryParameters.map((name) => [name, query[name]])), case: undefined };
}
