// The files that `assay run` needs, to give the verdicts that the page shows.

import { hasInlineCases } from "./edits";
import { fieldsOf } from "./fields";
import type { Work } from "./work";
import { asYAML, quote, schemaPaths, settingAt, without, withSetting } from "./yaml";

export type Download = [name: string, content: BlobPart];

const casesName = "cases.jsonl";

export function baseName(path: string): string {
  return path.replace(/^.*[/\\]/, "");
}

export function casesFile(work: Work): Download {
  return [casesName, new Blob(work.chunks.map(({ rows }) => rows.map(({ text }) => `${text}\n`).join("")))];
}

/** Returns the suite, and then any file that could not be written into it. */
export function suiteFiles(work: Work, hasReplies: boolean): Download[] {
  let { suite } = work;
  const others = new Map<string, string>();
  for (const { path, from, to } of schemaPaths(suite)) {
    if (!Object.hasOwn(work.files, path)) continue;
    const schema = fieldsOf(work.files[path]);
    if (!schema) others.set(baseName(path), work.files[path]);
    suite = suite.slice(0, from) + (schema ? asYAML(schema) : quote(baseName(path))) + suite.slice(to);
  }
  // The page graded the replies that the rows hold, so nothing else may supply any.
  const replaced = hasReplies ? ["outputs", "target", "targets", "user"] : [];
  if (hasReplies && (settingAt(suite, ["target"]) ?? settingAt(suite, ["targets"]))) replaced.push("repeats");
  for (const key of replaced) suite = without(suite, [key]);
  return [["suite.yaml", hasInlineCases(work) ? suite : readingCasesFile(suite, work)], ...others];
}

function readingCasesFile(suite: string, work: Work): string {
  const joined = (work.joinedFields ?? []).map((field) => ["fields", field]);
  const forRows = [["dataset"], ["read", "rows"], ...joined].reduce(without, suite);
  // Inline cases that came with a file of replies stay, since they may have checks of their own.
  const key = settingAt(suite, ["cases"]) === undefined ? "data" : "outputs";
  return withSetting(forRows, [key], casesName);
}
