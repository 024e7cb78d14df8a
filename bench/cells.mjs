// node cells.mjs PACKAGE: for each line on standard input, grades a file and prints how long that took.
import fs from "node:fs";
import readline from "node:readline";

const assay = await (await import(process.argv[2])).load();
for await (const line of readline.createInterface({ input: process.stdin })) {
  const { suite: source, cases, answer } = JSON.parse(line);
  const suite = assay.compile(source);
  const bytes = fs.readFileSync(cases);
  const start = performance.now();
  if (answer) {
    for (const row of bytes.toString().trimEnd().split("\n")) await suite.scoreAsync(row, { judge: () => answer });
  } else {
    const file = suite.openFile();
    for (let at = 0; at < bytes.length; at += 1 << 18) file.feed(bytes.subarray(at, at + (1 << 18)));
    file.end();
    file.free();
  }
  console.log(`${(performance.now() - start).toFixed(4)}ms`);
  suite.free();
}
