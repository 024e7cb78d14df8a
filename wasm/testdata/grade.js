// Grades JSON Lines through the package, in Node or in a browser. Its answer is the result lines, or else the suite's problems.
export function grade(assay, source, bytes, asObjects) {
  let suite;
  try {
    suite = assay.compile(source, { name: "suite.yaml" });
  } catch (error) {
    return error.message;
  }
  if (asObjects) {
    const rows = new TextDecoder().decode(bytes).trimEnd().split("\n");
    return rows.map((row) => `${JSON.stringify(suite.score(JSON.parse(row)))}\n`).join("");
  }
  const file = suite.openFile({ name: "cases.jsonl" });
  return file.feed(bytes) + file.end();
}
