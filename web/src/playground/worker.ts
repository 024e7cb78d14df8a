// The work and the engine live here, so that no suite and no file can freeze the editor.

import { messageOf } from "../components/format";
import { type Commands, commandsOf } from "./commands";
import { localEngine, moduleEngine } from "./engine";
import { type Grader, graderOn, recordedGrader } from "./grader";
import { draftToResume, type Opening, originalWork } from "./opening";
import { Session, type View } from "./session";
import { maxFileBytes, originOf, unpack, unpackWork } from "./sharing";
import type { Start } from "./start";
import { Store } from "./store";

export type Request = Opening | { id: number; command: keyof Commands; args: unknown[] };

export type Message =
  | { view: View }
  /** The page opened on changes to its suite, link or file, and not on the thing itself. */
  | { resumed: true }
  | { notice: string }
  | { id: number; value?: unknown; error?: string };

const send = (message: Message) => postMessage(message);
const onView = (view: View) => send({ view });

async function graderFor(start: Start, pageURL: string): Promise<Grader> {
  if (start.module) return graderOn(moduleEngine(new Uint8Array(await unpack(start.module, maxFileBytes).arrayBuffer())));
  return graderOn(start.module_url ? moduleEngine(new URL(start.module_url, pageURL).href) : localEngine(pageURL));
}

async function recordedSession(code: string): Promise<Session> {
  const { work, graded } = await unpackWork(code, "file");
  if (!graded) throw new Error("This file holds no verdicts.");
  const session = new Session(recordedGrader(graded), new Store(), onView);
  await session.begin(work);
  return session;
}

async function liveSession(opening: Opening): Promise<Session> {
  const { start, pageURL, link, tabDraft } = opening;
  const store = new Store();
  const session = new Session(await graderFor(start, pageURL), store, onView);
  // A store that refuses is reported with the first change, which is when there is something to lose.
  const [drafts, answers] = await Promise.all([store.list(), store.answers()]).catch(() => [[], {}] as [[], Session["answers"]]);
  session.answers = answers;

  const code = link ?? start.shared;
  const origin = code ? originOf(code) : start.own?.origin;
  const draft = draftToResume(drafts, origin, link ? undefined : tabDraft);
  const unreadable = (error: unknown) => send({ notice: `The work that was kept here could not be read: ${messageOf(error)}` });
  const kept = draft && (await store.load(draft.draft).catch(unreadable));
  if (draft && kept) {
    await session.begin(kept);
    if (draft.isEdited && draft.origin === origin && draft.draft !== tabDraft) send({ resumed: true });
  } else {
    await session.begin(await originalWork(opening));
    // The link leaves the address bar, so a reload needs the draft.
    if (link) session.keeper.keepWork(session.work);
  }
  return session;
}

async function open(opening: Opening): Promise<Commands> {
  const { start, link } = opening;
  try {
    return commandsOf(await (start.recorded ? recordedSession(start.recorded) : liveSession(opening)), opening);
  } catch (error) {
    send({ notice: messageOf(error) });
    if (link) return open({ ...opening, link: undefined });
    throw error;
  }
}

let commands: Promise<Commands>;

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  if ("start" in data) {
    commands = open(data);
    return;
  }
  try {
    send({ id: data.id, value: await Reflect.apply((await commands)[data.command], undefined, data.args) });
  } catch (error) {
    send({ id: data.id, error: messageOf(error) });
  }
});
