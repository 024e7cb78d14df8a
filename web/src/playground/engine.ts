// The ABI's operations, from the WebAssembly module or from the local binary.

import { AssayError, load } from "../../../wasm/js/assay.js";

/** Runs an operation. `handle` in the answer is a new one, or 0. A failure is an AssayError. */
export type Engine = (operation: string, handle: number, input?: string | Uint8Array<ArrayBuffer>) => Promise<Output>;

interface Output {
  handle: number;
  output: string;
}

export function moduleEngine(module: string | Uint8Array<ArrayBuffer>): Engine {
  const loading = load(module);
  return async (operation, handle, input) => (await loading).call(operation, handle, input);
}

export function localEngine(pageURL: string): Engine {
  return async (operation, handle, input = "") => {
    const response = await post(new URL(`engine/${operation}?handle=${handle}`, pageURL), "application/octet-stream", input);
    const output = await response.text();
    const status = Number(response.headers.get("X-Assay-Status"));
    if (status >= 0) return { handle: status, output };
    const { error, problems } = JSON.parse(output);
    throw new AssayError(error, problems);
  };
}

/** Sends a request to the playground's server. */
export async function post(url: URL, type: string, body: BodyInit): Promise<Response> {
  const response = await fetch(url, { method: "POST", headers: { "content-type": type }, body }).catch(() => {
    throw new Error("assay playground is not answering. Start it again at this address, and carry on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
