// Changes to the cases. Where the suite holds its cases itself, they are made in its text too.

import { type Fields, fieldsOf, pathOf, withValue } from "./fields";
import type { Description } from "./grader";
import { chunksOf, newRow, type Row, randomID, rowsOf, type Work, withRowAdded, withRowReplaced } from "./work";
import { asYAML, settingAt, withItem, without, withSetting } from "./yaml";

export function hasInlineCases(work: Work): boolean {
  return !work.joinedFields && settingAt(work.validSuite ?? "", ["cases"]) !== undefined;
}

/** Returns the column or path that the suite gives a field. */
export function mappedTo(work: Work, field: string): string | undefined {
  return work.joinedFields?.includes(field) ? undefined : settingAt(work.validSuite ?? "", ["fields", field]);
}

function withCases(work: Work, chunks: Work["chunks"], editSuite: (suite: string) => string): Work {
  if (!hasInlineCases(work)) return { ...work, chunks, source: undefined };
  if (work.suite !== work.validSuite) throw new Error("These cases are written in the suite, so fix its problems first.");
  return { ...work, chunks, suite: editSuite(work.suite) };
}

function find(work: Work, key: string): [row: Row, index: number] {
  const rows = rowsOf(work);
  const index = rows.findIndex((row) => row.key === key);
  if (index < 0) throw new Error("That case is no longer here.");
  return [rows[index], index];
}

export function withCaseEdited(work: Work, key: string, edit: (fields: Fields | undefined) => Fields): Work {
  const [row, index] = find(work, key);
  const before = fieldsOf(row.text);
  const after = edit(before);
  const chunks = withRowReplaced(work.chunks, row, [{ key, text: JSON.stringify(after) }]);
  return withCases(work, chunks, (suite) => {
    // New keys go in before old ones go, or the case could be left empty.
    for (const name of Object.keys({ ...after, ...before })) {
      if (JSON.stringify(after[name]) === JSON.stringify(before?.[name])) continue;
      const place = ["cases", index, name];
      suite = after[name] === undefined ? without(suite, place) : withSetting(suite, place, asYAML(after[name]));
    }
    return suite;
  });
}

export function withCaseRemoved(work: Work, key: string): Work {
  const [row, index] = find(work, key);
  return withCases(work, withRowReplaced(work.chunks, row, []), (suite) => without(suite, ["cases", index]));
}

/** Returns a case with an empty reply and empty expectations, each where the suite looks for it. */
export function blankCase(work: Work, description: Description | undefined): Row {
  const columns = Object.keys(fieldsOf(work.chunks[0]?.rows[0].text ?? "") ?? {});
  const values = [["id", `case-${randomID().slice(0, 4)}`], ["output", ""], ...(description?.expectations ?? []).map((key) => [key, ""])];
  let fields: unknown = {};
  for (const [name, value] of values) {
    const mapped = mappedTo(work, name);
    if (mapped !== "$row") fields = withValue(fields, mapped ? pathOf(mapped, columns) : [name], value);
  }
  return newRow(JSON.stringify(fields));
}

export function withCaseAdded(work: Work, row: Row): Work {
  const settings = Object.entries(fieldsOf(row.text) ?? {}).map(([key, value]): [string, string] => [key, asYAML(value)]);
  return withCases(work, withRowAdded(work.chunks, row), (suite) => withItem(suite, "cases", settings));
}

/** Makes the rows those that the suite holds. They keep their keys unless their number has changed. */
export function withInlineRows(work: Work, texts: string[]): Work {
  const old = rowsOf(work);
  if (old.length !== texts.length) return { ...work, chunks: chunksOf(texts.map(newRow)), source: undefined };
  if (old.every((row, i) => row.text === texts[i])) return work;
  return { ...work, chunks: chunksOf(old.map(({ key }, i) => ({ key, text: texts[i] }))), source: undefined };
}

/** Returns the suite's settings that decide how a file is cut into rows. */
export function readingOf(suite: string): string {
  return JSON.stringify([settingAt(suite, ["fields"]), settingAt(suite, ["read"])]);
}

/** Sets the column of each field, or with an empty name leaves the field to be found by its usual one. */
export function withColumns(work: Work, columns: Record<string, string>): Work {
  let { suite } = work;
  for (const [field, column] of Object.entries(columns)) {
    if (column === (mappedTo(work, field) ?? "")) continue;
    suite = column ? withSetting(suite, ["fields", field], asYAML(column)) : without(suite, ["fields", field]);
  }
  return { ...work, suite };
}
