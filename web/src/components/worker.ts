interface TrustedTypes {
  createPolicy(name: string, rules: { createScriptURL(url: string): string }): { createScriptURL(url: string): string };
}

let address: string | undefined;

/** Starts the page's worker.ts, whose source is in the document. */
export function startWorker(): Worker {
  address ??= workerAddress();
  return new Worker(address);
}

function workerAddress(): string {
  const source = document.getElementById("worker")?.textContent ?? "";
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  // Where the browser enforces trusted types, a plain string cannot name a script.
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  return trustedTypes?.createPolicy("worker", { createScriptURL: () => url }).createScriptURL(url) ?? url;
}
