// node cells.mjs PACKAGE MODE: for each line on standard input, grades a file and prints its CPU nanoseconds and how many rows had a verdict.
// The mode is file, where the engine reads the bytes, or objects, where score is given each parsed row.
import fs from "node:fs";
import readline from "node:readline";

const [, , entry, mode] = process.argv;
const assay = await (await import(entry)).load();

// Only this thread counts, since the others are compiling the module.
function threadNanoseconds() {
  process.cpuUsage(); // has Linux bring the count up to date
  return Number.parseInt(fs.readFileSync("/proc/thread-self/schedstat", "utf8"), 10);
}

function prepare(suite, bytes) {
  if (mode === "objects") {
    const rows = bytes.toString().trimEnd().split("\n").map(JSON.parse);
    return () => rows.filter((row) => suite.score(row).passed !== null).length;
  }
  return () => {
    const file = suite.openFile();
    file.feed(bytes);
    file.end();
    const { cases, errors } = file.summary();
    return cases - errors;
  };
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { suite: source, cases } = JSON.parse(line);
  const suite = assay.compile(source);
  const grade = prepare(suite, fs.readFileSync(cases));
  grade(); // shows V8 what to optimise
  const start = threadNanoseconds();
  const graded = grade();
  console.log(`${threadNanoseconds() - start} ${graded}`);
  suite.free();
}
