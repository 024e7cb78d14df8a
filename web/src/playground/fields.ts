// Reads and edits a row's fields.

export type Fields = Record<string, unknown>;
export type Path = string[];

/** The field that holds the user's own verdict, which `assay calibrate --label` can read. */
export const markField = "should_pass";

const { rawJSON, isRawJSON } = JSON as { rawJSON?: (text: string) => unknown; isRawJSON?: (value: unknown) => boolean };

function keepDigits(_key: string, value: unknown, context?: { source: string }): unknown {
  return typeof value === "number" && rawJSON && context ? rawJSON(context.source) : value;
}

/** Returns a row's fields, or nothing if it is no JSON object. Numbers keep their digits. */
export function fieldsOf(row: string): Fields | undefined {
  try {
    return row.trimStart().startsWith("{") ? JSON.parse(row, keepDigits) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns why a row was broken in its file, if it was. Such a row is a JSON string. */
export function brokenBy(row: string): string | undefined {
  try {
    return row.startsWith('"') ? JSON.parse(row) : undefined;
  } catch {
    return undefined;
  }
}

export function markOf(row: string): boolean | undefined {
  const mark = row.includes(markField) ? JSON.stringify(fieldsOf(row)?.[markField] ?? "").toLowerCase() : "";
  if (/^"?true"?$/.test(mark)) return true;
  return /^"?false"?$/.test(mark) ? false : undefined;
}

function isContainer(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !isRawJSON?.(value);
}

/** Returns a copy with a value at a path. Undefined removes a field. */
export function withValue(container: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const old = isContainer(container) ? container : undefined;
  const inner = withValue(old && Object.hasOwn(old, key) ? old[key] : undefined, rest, value);
  const isList = old ? Array.isArray(old) : key === "0";
  return isList ? Object.assign([], old, { [key]: inner }) : { ...old, [key]: inner };
}

/** Returns each string in a value, with its path. */
export function stringsIn(value: unknown, path: Path = []): [Path, string][] {
  if (typeof value === "string") return [[path, value]];
  return isContainer(value) ? Object.entries(value).flatMap(([key, inner]) => stringsIn(inner, [...path, key])) : [];
}

/** Returns where a field lies that the suite maps to a column or a plain path. */
export function pathOf(mapped: string, columns: string[]): Path {
  if (columns.includes(mapped)) return [mapped];
  const keys = [...mapped.replace(/^\$/, "").matchAll(/\['([^']*)'\]|\[(\d+)\]|((?:\\.|[^.[\\])+)/g)];
  return keys.map(([, quoted, index, plain]) => quoted ?? index ?? plain.replace(/\\(.)/g, "$1"));
}

/** Returns where a row holds its reply as one string, unless that is in doubt. */
export function replyPathIn(fields: Fields, reply: string, mapped = "output"): Path | undefined {
  const holders = stringsIn(fields).flatMap(([path, text]) => (text === reply ? [path] : []));
  const loosely = (path: Path) => JSON.stringify(path).toLowerCase().replace(/[ _-]/g, "");
  const named = loosely(pathOf(mapped, Object.keys(fields)));
  return holders.find((path) => loosely(path) === named) ?? (holders.length === 1 && reply !== "" ? holders[0] : undefined);
}
