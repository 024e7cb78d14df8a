// A case is kept as its line of JSON Lines, so that what is graded is what is downloaded.

/** The field that holds the user's own verdict, which `assay calibrate --label` can read. */
const MARK = "should_pass";

/**
 * Returns a row's fields, or nothing if it is no JSON object. Numbers keep their digits.
 * @param {string} row
 * @returns {Record<string, unknown> | undefined}
 */
export function fieldsOf(row) {
  const { rawJSON } = /** @type {{ rawJSON?: (text: string) => unknown }} */ (JSON);
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const keepDigits = (_key, value, context) => (typeof value === "number" && rawJSON && context ? rawJSON(context.source) : value);
  try {
    return row.trimStart().startsWith("{") ? JSON.parse(row, keepDigits) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} row
 * @param {string} key
 * @param {unknown} value Undefined removes the field.
 */
export function withField(row, key, value) {
  const fields = fieldsOf(row);
  return fields ? JSON.stringify({ ...fields, [key]: value }) : row;
}

/** @param {string} row */
export function markOf(row) {
  const mark = row.includes(MARK) ? String(fieldsOf(row)?.[MARK]).toLowerCase() : "";
  return mark === "true" || mark === "false" ? mark === "true" : undefined;
}

/**
 * @param {string} row
 * @param {boolean | undefined} mark
 */
export function withMark(row, mark) {
  return withField(row, MARK, mark);
}

/** @param {string[]} rows */
export function asFile(rows) {
  return rows.map((row) => `${row}\n`).join("");
}
