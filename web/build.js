// Bundles each page, web/src/PAGE/main.tsx, into web/bundle/, which Go embeds. Run it through `make web`.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const sources = "web/src";
const bundles = "web/bundle";

/**
 * Returns the licences of the libraries among some source files, as a comment. A report travels
 * alone, so each script carries its own.
 * @param {string[]} inputs
 */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  /** @type {Map<string, string[]>} */
  const namesByLicence = new Map();
  for (const folder of [...folders].sort()) {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file`);
    const licence = readFileSync(join(folder, file), "utf8").replaceAll("\r", "").replaceAll("*/", "* /").trim();
    const name = folder.replace(/^.*node_modules\//, "");
    namesByLicence.set(licence, [...(namesByLicence.get(licence) ?? []), name]);
  }
  return [...namesByLicence].map(([licence, names]) => `/*! ${names.join(", ")}\n\n${licence}\n*/\n`).join("");
}

/**
 * Returns the files built from one entry point, by name.
 * @param {string} entry
 * @param {string} name
 * @param {"esm" | "iife"} format
 * @returns {Promise<[string, string][]>}
 */
async function bundle(entry, name, format) {
  const { outputFiles, metafile } = await build({
    entryPoints: { [name]: entry },
    outdir: bundles,
    format,
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
    legalComments: "none",
    logLevel: "warning",
    // The JavaScript API would look for its module beside itself, and the playground says where it is.
    logOverride: { "empty-import-meta": "silent" },
    // The JavaScript API imports these only where it runs under Node.
    external: ["node:*"],
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  return outputFiles.map(({ path, text }) => {
    if (path.endsWith(".css")) return [basename(path), text];
    // Scripts are inlined in HTML, where "<script" after "<!--" would hide the closing tag.
    return [basename(path), text.replace(/<(script)/gi, "\\x3C$1") + notices(inputs)];
  });
}

const builds = [];
for (const page of readdirSync(sources)) {
  const main = join(sources, page, "main.tsx");
  const worker = join(sources, page, "worker.ts");
  if (!existsSync(main)) continue;
  builds.push(bundle(main, page, "esm"));
  // A page opened from a file can start a classic worker, but not a module.
  if (existsSync(worker)) builds.push(bundle(worker, `${page}.worker`, "iife"));
}
const files = new Map((await Promise.all(builds)).flat());

mkdirSync(bundles, { recursive: true });
for (const name of readdirSync(bundles)) {
  if (!files.has(name)) rmSync(join(bundles, name));
}
for (const [name, text] of files) writeFileSync(join(bundles, name), text);
