// The work that the page opens on, and the files that people give it.

import { baseName } from "./downloads";
import { readingOf } from "./edits";
import type { Grader } from "./grader";
import { unpackWork } from "./sharing";
import type { Project, Start } from "./start";
import type { Draft } from "./store";
import { chunksOf, linesOf, newRow, randomID, type Work } from "./work";
import { schemaPaths, settingAt, without } from "./yaml";

/** The first message to the worker. */
export interface Opening {
  start: Start;
  pageURL: string;
  /** The packed work in the address, if any. */
  link?: string;
  /** The draft that the tab showed before it was reloaded. */
  tabDraft?: string;
}

const maxCasesBytes = 256 << 20;
/** Reads a file where the user's own suite has never been valid. */
const anySuite = "checks: [{type: is_json}]";

function withLineFeeds(suite: string): string {
  return suite.replace(/\r\n?/g, "\n");
}

export async function workOf(project: Project, pageURL: string): Promise<Work> {
  let cases = project.cases ?? "";
  if (project.cases_url) {
    const response = await fetch(new URL(project.cases_url, pageURL));
    if (!response.ok) throw new Error(`${project.cases_url} could not be fetched: HTTP ${response.status}`);
    cases = await response.text();
  }
  const { origin, title, suite, files, joined_fields } = project;
  const chunks = chunksOf(linesOf(cases).map(newRow));
  return { draft: randomID(), origin, title, suite: withLineFeeds(suite), files, joinedFields: joined_fields, chunks };
}

/** Returns what the page was opened on, without any kept changes. */
export async function originalWork({ start, pageURL, link }: Opening): Promise<Work> {
  if (link) return (await unpackWork(link, "link")).work;
  if (start.shared) return (await unpackWork(start.shared, "file")).work;
  return workOf(start.own ?? start.examples[0], pageURL);
}

/**
 * Returns the draft to carry on with. After a reload that is the tab's own. A page that was opened on
 * a suite, a link or a file takes only a draft of just that, and any other page takes no suite's.
 */
export function draftToResume(drafts: Draft[], origin: string | undefined, tabDraft: string | undefined): Draft | undefined {
  const fits = (draft: Draft) => (origin ? draft.origin === origin : !draft.origin.startsWith("suite:"));
  return drafts.find(({ draft }) => draft === tabDraft) ?? drafts.find(fits);
}

function withSuite(work: Work, suite: string): Work {
  // A suite's own cases take the place of rows that were joined to their replies.
  const bringsCases = settingAt(suite, ["cases"]) !== undefined && settingAt(suite, ["outputs"]) === undefined;
  return { ...work, suite, joinedFields: bringsCases ? undefined : work.joinedFields };
}

/** Takes a file as a schema that the suite names, as the suite, or as the cases. */
export async function withFile(work: Work, file: File, grader: Grader): Promise<Work> {
  if (file.size > maxCasesBytes) throw new Error(`${file.name} is larger than ${maxCasesBytes >> 20} MiB. Grade it with assay run.`);
  const schema = schemaPaths(work.suite).find(({ path }) => baseName(path) === file.name);
  if (schema) return { ...work, files: { ...work.files, [schema.path]: await file.text() } };
  if (/\.ya?ml$/i.test(file.name)) return withSuite(work, withLineFeeds(await file.text()));
  if (baseName(settingAt(work.suite, ["outputs"]) ?? "") === file.name) {
    throw new Error(`${file.name} is the suite's outputs. To join those to their cases, run: assay playground suite.yaml`);
  }

  const readWith = work.validSuite ?? anySuite;
  const texts = await grader.convert({ suite: readWith, files: work.files }, file);
  return {
    ...work,
    // As with --data, the file takes the place of the suite's own cases.
    suite: without(work.suite, ["cases"]),
    validSuite: work.validSuite && without(work.validSuite, ["cases"]),
    joinedFields: undefined,
    chunks: chunksOf(texts.map(newRow)),
    source: { file, reading: readingOf(readWith) },
  };
}
