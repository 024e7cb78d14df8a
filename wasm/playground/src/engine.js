/** @import { Methods } from "./worker.js" */

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
/** @type {Map<number, PromiseWithResolvers<any>>} */
const waiting = new Map();
let calls = 0;

worker.addEventListener("message", ({ data: { id, value, error } }) => {
  if (error === undefined) waiting.get(id)?.resolve(value);
  else waiting.get(id)?.reject(new Error(error));
  waiting.delete(id);
});

/**
 * Calls one of the worker's methods.
 * @template {keyof Methods} Name
 * @param {Name} method
 * @param {Parameters<Methods[Name]>} args
 * @returns {Promise<Awaited<ReturnType<Methods[Name]>>>}
 */
export function call(method, ...args) {
  const answer = Promise.withResolvers();
  waiting.set(++calls, answer);
  worker.postMessage({ id: calls, method, args });
  return answer.promise;
}

/** @typedef {NonNullable<Exclude<Awaited<ReturnType<Methods["grade"]>>, void>["table"]>} Table Every verdict's status, as last graded. */
