// For each line on standard input, grades the suite and the cases in the working folder, and says when node.jsonl has the results.
import fs from "node:fs";
import readline from "node:readline";
import { load } from "assay";
import { grade } from "./grade.js";

const assay = await load();
for await (const mode of readline.createInterface({ input: process.stdin })) {
  fs.writeFileSync("node.jsonl", grade(assay, fs.readFileSync("suite.yaml", "utf8"), fs.readFileSync("cases.jsonl"), mode === "objects"));
  console.log("done");
}
