// Gives the work to someone else, as one file or as a link.

import { useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { download } from "../components/files";
import { messageOf } from "../components/format";
import { linkPrefix, read, start } from "./client";
import { type DialogProps, Done } from "./dialogs";

// Taken before the page adds anything to its document.
const head = document.head.innerHTML;
const code = [...document.querySelectorAll("#worker, script[type=module]")].map((script) => script.outerHTML).join("\n");

const hasModule = Boolean(start.module ?? start.module_url);
const isFile = location.protocol === "file:";
const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

/** Saves this very page, with the work for its data. */
async function saveFile(): Promise<string> {
  const data = await read("fileData");
  const opening = `<!doctype html>\n<html lang="en">\n${head}<div id="page"></div>\n<script type="application/json" id="data">`;
  download("playground.html", new Blob([opening, data, `</script>\n${code}\n</html>\n`]));
  return "Saved as playground.html.";
}

export function Share({ onClose }: DialogProps) {
  const [outcome, setOutcome] = useState("");
  const [link, setLink] = useState<string>();
  const copyLink = async () => {
    const address = new URL(linkPrefix + (await read("linkCode")), location.href).href;
    setLink(address);
    try {
      await navigator.clipboard.writeText(address);
      return "The link is copied.";
    } catch {
      return "The link is ready to copy.";
    }
  };
  const run = (job: () => Promise<string>) => {
    setOutcome("Packing…");
    job().catch(messageOf).then(setOutcome);
  };
  return (
    <Dialog title="Share" onClose={onClose}>
      <p>Whoever you share with gets the suite, every case, your marks and the judges' answers. No key goes with them.</p>
      <div class="way">
        <button id="save-file" type="button" class="primary" onClick={() => run(saveFile)}>
          Save a file
        </button>
        <span class="dim">
          {hasModule
            ? "One page that opens in any browser, offline too, and grades as this one does."
            : "One page that opens in any browser, offline too, to read and search. This build has no WebAssembly module, so to edit it they drop it on their own playground."}
        </span>
      </div>
      {!isFile && (
        <div class="way">
          <button id="copy-link" type="button" onClick={() => run(copyLink)}>
            Copy a link
          </button>
          <span class="dim">
            {isLocal
              ? `It opens only for someone who runs assay playground at ${location.host} on their own machine.`
              : "The work is in the link itself, and no server is sent it."}
          </span>
        </div>
      )}
      {link && <input id="link" aria-label="The link" readOnly value={link} onFocus={(event) => event.currentTarget.select()} />}
      <p id="shared" role="status">
        {outcome}
      </p>
      <Done onClose={onClose} />
    </Dialog>
  );
}
