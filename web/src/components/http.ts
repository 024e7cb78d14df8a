import type { CaseSource, Page } from "../model";
import { queryParams } from "./url";

/** A server's refusal, with its own words. */
export class HTTPError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** Those of a file's rows, each with its line. */
    readonly problems: string[] = [],
  ) {
    super(message);
  }
}

/** Is fetch, except that a refusal rejects with an HTTPError. */
export async function fetchOK(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((cause) => {
    throw new Error("The server does not answer. Is it still running?", { cause });
  });
  if (response.ok) return response;
  const { message, problems } = await refusalOf(response);
  throw new HTTPError(message || `HTTP ${response.status}`, response.status, problems);
}

export async function fetchJSON<Value>(url: string, init?: RequestInit): Promise<Value> {
  return (await fetchOK(url, init)).json();
}

async function refusalOf(response: Response): Promise<{ message?: string; problems?: string[] }> {
  if (!response.headers.get("Content-Type")?.includes("json")) return { message: (await response.text()).trim() };
  const { error, problems } = await response.json();
  return { message: typeof error === "string" ? error : error?.message, problems };
}

/**
 * Returns the cases that a server has at `url`, which may have parameters of its own.
 * `url?QUERY&offset=0&limit=100` gives a Page, and `url?case=KEY` gives a Case, or 404.
 */
export function httpSource(url: string, init?: RequestInit): CaseSource {
  const prefix = url + (url.includes("?") ? "&" : "?");
  return {
    page(query, offset, limit, signal) {
      const params = queryParams(query);
      params.set("offset", String(offset));
      params.set("limit", String(limit));
      return fetchJSON(prefix + params, { ...init, signal });
    },
    async place(query, key, signal) {
      const params = queryParams(query);
      params.set("place_of", key);
      params.set("limit", "0");
      return (await fetchJSON<Page>(prefix + params, { ...init, signal })).place;
    },
    async case(key, signal) {
      try {
        return await fetchJSON(prefix + new URLSearchParams({ case: key }), { ...init, signal });
      } catch (error) {
        if (error instanceof HTTPError && error.status === 404) return undefined;
        throw error;
      }
    },
  };
}
