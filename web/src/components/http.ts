import type { CaseSource } from "../model";
import { queryParams } from "./url";

/** A server's refusal, with its own words. */
export class HTTPError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Fetches JSON. A refusal rejects with an HTTPError. */
export async function fetchJSON<Value>(url: string, init?: RequestInit): Promise<Value> {
  const response = await fetch(url, init).catch((cause) => {
    throw new Error("The server does not answer. Is it still running?", { cause });
  });
  if (response.ok) return response.json();
  throw new HTTPError((await refusalOf(response)) || `HTTP ${response.status}`, response.status);
}

async function refusalOf(response: Response): Promise<string | undefined> {
  if (!response.headers.get("Content-Type")?.includes("json")) return (await response.text()).trim();
  const { error } = await response.json();
  return typeof error === "string" ? error : error?.message;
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
