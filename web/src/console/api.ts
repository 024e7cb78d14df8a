// The team server's API, which docs/server.md specifies, and the key that opens it.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { fetchOK, HTTPError } from "../components/http";
import type { Counts, MetricGate, State } from "../model";

export interface Outcome extends Counts {
  name: string;
  state: State;
  dataset?: string;
  version?: string;
  superseded?: boolean;
  suite_digest?: string;
  cases: number;
  min_pass_rate: number;
  gates?: Record<string, MetricGate>;
  checks: Record<string, Counts & { provenance: string; pinned?: boolean }>;
  problems: string[];
}

export interface Run {
  number: number;
  session_id: string;
  test: number;
  agent: string;
  revision: string;
  created: string;
  outcome: Outcome;
}

export interface Receipt {
  state: State;
  exit_code: number;
  session_id: string;
  export_state: string;
  agent: string;
  revision: string;
  created: string;
  problems: string[];
  tests: Outcome[];
}

export interface Session {
  number: number;
  receipt: Receipt;
  exports: { at: string; state: string; recovery: boolean; mlflow_run_id?: string; error?: string }[];
  exporting?: boolean;
  pending?: boolean;
}

export interface Version {
  hash: string;
  records: number;
  archived: number;
  created: string;
  current: boolean;
  pinned?: { suite: { checks: { name: string }[] } };
}

export interface Import extends Version {
  no_reference: number;
}

export interface Dataset {
  name: string;
  draft: Version;
  versions: Version[];
  replaced_drafts: Version[];
  unpublished: boolean;
}

export type Scope = "evals:read" | "evals:write" | "ci:read" | "ci:write" | "admin";

export interface Key {
  id: string;
  name: string;
  scopes: Scope[];
  created: string;
  revoked: boolean;
  datasets: string[] | null;
  agents: string[] | null;
  secret?: string;
}

const secretItem = "assay-key";

/** Is announced on the window when the secret is set or forgotten. */
export const secretChanged = "assay-secret";

export function secret(): string | null {
  return sessionStorage.getItem(secretItem);
}

/** With no secret, it forgets the one that it has. */
export function setSecret(value?: string) {
  if (value) sessionStorage.setItem(secretItem, value);
  else sessionStorage.removeItem(secretItem);
  dispatchEvent(new Event(secretChanged));
}

export function authorized(init?: RequestInit, key = secret()): RequestInit {
  return { ...init, headers: { authorization: `Bearer ${key}` } };
}

/** Returns the address of a call. It is relative, so that a proxy may serve the console under a prefix. */
export function address(path: (string | number)[], parameters: Record<string, string> | string[][] = {}): string {
  const query = String(new URLSearchParams(parameters));
  return `v1/${path.map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof HTTPError && error.status === status;
}

/** Makes a call with the key. If the key has been revoked, the console asks for another. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  try {
    return await fetchOK(url, authorized(init));
  } catch (error) {
    if (hasStatus(error, 401)) setSecret();
    throw error;
  }
}

export async function call<Answer>(url: string, init?: RequestInit): Promise<Answer> {
  return (await request(url, init)).json();
}

/** The key that the console was opened with. */
export const OwnKey = createContext<Key>({ id: "", name: "", scopes: [], created: "", revoked: false, datasets: null, agents: null });

/** What a key may do. Only a key with no restriction manages keys. */
export type Right = Scope | "keys";

export function allows(key: Key, right: Right): boolean {
  if (right === "keys") return allows(key, "admin") && !key.datasets?.length && !key.agents?.length;
  return key.scopes.includes(right) || key.scopes.includes("admin");
}

export function useAllows(right: Right): boolean {
  return allows(useContext(OwnKey), right);
}
