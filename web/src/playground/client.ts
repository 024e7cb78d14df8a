// The page's side of the worker: its commands, and the state that it reports.

import { useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../components/format";
import { pageData } from "../components/page";
import { startWorker } from "../components/worker";
import type { Commands } from "./commands";
import type { View } from "./session";
import { originOf } from "./sharing";
import type { Start } from "./start";
import type { Message, Request } from "./worker";

export const start = pageData<Start>();
/** A file that holds its verdicts, and no engine to make others. */
export const isReadOnly = start.recorded !== undefined;
export const linkPrefix = "#s=";

interface State {
  view?: View;
  notice?: string;
  /** The notice is about the last change, and goes with the next. */
  isPassing?: boolean;
  /** The page opened on changes to its suite, link or file. */
  isResumed?: boolean;
}

let state: State = {};
let onState = () => {};

function update(changes: State) {
  state = { ...state, ...changes };
  onState();
}

/** Returns the state. Only the page's root calls this. */
export function usePageState(): State {
  const [, show] = useState(state);
  useLayoutEffect(() => {
    onState = () => show(state);
  }, []);
  return state;
}

export function notify(notice: string | undefined, isPassing = false) {
  update({ notice, isPassing, isResumed: false });
}

/** Takes the packed work out of the address, where the table keeps its own state. */
export function takeLink(): string | undefined {
  if (!location.hash.startsWith(linkPrefix)) return;
  const code = location.hash.slice(linkPrefix.length);
  history.replaceState(null, "", "#");
  return code;
}

// A tab remembers its draft across a reload, for as long as the page is opened on the same thing.
const tabKey = `assay-draft ${location.pathname} ${start.own?.origin ?? originOf(start.shared ?? "")}`;

/** Gives nothing where the browser refuses storage. The worker reports that. */
function withTabStorage(use: (storage: Storage) => string | undefined): string | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

const worker = startWorker();
const waiting = new Map<number, PromiseWithResolvers<unknown>>();
let calls = 0;

function send(request: Request) {
  worker.postMessage(request);
}

function takeView(view: View) {
  const { id, copies } = view.keeping;
  withTabStorage((storage) => void storage.setItem(tabKey, id ?? ""));
  if (state.isPassing && view.version.number !== state.view?.version.number) notify(undefined);
  if (copies > (state.view?.keeping.copies ?? 0)) {
    notify("Another tab has changed this work, so this tab now keeps a copy of its own. Both are under Open.");
  }
  update({ view });
}

worker.addEventListener("message", ({ data }: MessageEvent<Message>) => {
  if ("view" in data) return takeView(data.view);
  if ("notice" in data) return notify(data.notice);
  if ("resumed" in data) return update({ isResumed: true });
  if (data.error === undefined) waiting.get(data.id)?.resolve(data.value);
  else waiting.get(data.id)?.reject(new Error(data.error));
  waiting.delete(data.id);
});
send({ start, pageURL: location.href, link: takeLink(), tabDraft: withTabStorage((storage) => storage.getItem(tabKey) ?? undefined) });

type Answer<Name extends keyof Commands> = Promise<Awaited<ReturnType<Commands[Name]>>>;

/** Runs a command that only reads. */
export function read<Name extends keyof Commands>(command: Name, ...args: Parameters<Commands[Name]>): Answer<Name> {
  const answer = Promise.withResolvers();
  calls++;
  waiting.set(calls, answer);
  send({ id: calls, command, args });
  return answer.promise as Answer<Name>;
}

let changesUnderWay = 0;

/** Runs a command that changes the work. Until it is done, closing the tab asks first. */
export function change<Name extends keyof Commands>(command: Name, ...args: Parameters<Commands[Name]>): Answer<Name> {
  changesUnderWay++;
  return read(command, ...args).finally(() => changesUnderWay--);
}

addEventListener("beforeunload", (event) => {
  if (changesUnderWay > 0 || state.view?.keeping.isPending) event.preventDefault();
});

// Whatever a control starts and does not handle is told to the user.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(messageOf(event.reason));
});
