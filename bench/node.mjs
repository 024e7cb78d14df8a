// node node.mjs PACKAGE MODE SUITE CASES RESULTS: grades a file through the npm package, and prints each check's passes.
// The mode is file, where the engine reads the bytes, or objects, where JavaScript parses each row and calls score.
import fs from "node:fs";

const [, , entry, mode, suitePath, casesPath, resultsPath] = process.argv;
const { load } = await import(entry);
const suite = (await load()).compile(fs.readFileSync(suitePath, "utf8"));
const results = fs.openSync(resultsPath, "w");
const passed = Object.fromEntries(suite.checks.map(({ name }) => [name, 0]));

if (mode === "file") {
  const file = suite.openFile({ name: casesPath });
  for await (const bytes of fs.createReadStream(casesPath, { highWaterMark: 1 << 18 })) fs.writeSync(results, file.feed(bytes));
  fs.writeSync(results, file.end());
  for (const [name, counts] of Object.entries(file.summary().checks)) passed[name] = counts.passed;
} else {
  let rest = "";
  for await (const chunk of fs.createReadStream(casesPath, { encoding: "utf8", highWaterMark: 1 << 18 })) {
    const rows = (rest + chunk).split("\n");
    rest = rows.pop();
    let lines = "";
    for (const row of rows) {
      const result = suite.score(JSON.parse(row));
      for (const name in result.checks) passed[name] += result.checks[name].passed;
      lines += `${JSON.stringify(result)}\n`;
    }
    fs.writeSync(results, lines);
  }
}
console.log(JSON.stringify(passed));
