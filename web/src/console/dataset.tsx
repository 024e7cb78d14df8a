// One dataset: its versions, its rows, and publishing.

import { useState } from "preact/hooks";
import { download } from "../components/files";
import { number } from "../components/format";
import { useLoaded } from "../components/hooks";
import { Badge, Card, Empty } from "../components/parts";
import { Inline, visible } from "../components/text";
import { address, call, type Dataset, request, useAllows, type Version } from "./api";
import { useAction, useAnswer, useKeptText } from "./hooks";
import { holds, ImportForm, importDraft } from "./import";
import { ActionButton, Failure, Form, Shown, shortHash, Table, when } from "./parts";

interface Props {
  dataset: Dataset;
  reload: () => void;
}

export function DatasetPage({ name }: { name: string }) {
  const datasets = useAnswer<Dataset[]>(address(["datasets"]));
  const dataset = datasets.value?.find((other) => other.name === name);
  const mayImport = useAllows("evals:write");
  const mayPublish = useAllows("admin");
  if (!dataset) {
    return (
      <main class="page">
        <Shown loaded={datasets}>{() => <Empty>There is no such dataset, or this key may not use it.</Empty>}</Shown>
      </main>
    );
  }
  const props = { dataset, reload: datasets.reload };
  return (
    <main class="page">
      <div class="title">
        <h2>{name}</h2>
      </div>
      <Versions {...props} />
      <Draft key={dataset.draft.hash} {...props} />
      {mayPublish && <Publish {...props} />}
      {mayImport && <ImportForm dataset={name} onImport={datasets.reload} />}
      {dataset.replaced_drafts.length > 0 && <ReplacedDrafts {...props} />}
    </main>
  );
}

/** Takes a version's hash, or "draft". */
async function rowsOf(name: string, version: string): Promise<Blob> {
  return (await request(address(["versions", `${name}@${version}`, "rows"]))).blob();
}

function Download({ name, version }: { name: string; version: string }) {
  const action = useAction();
  const save = async () => download(`${name}-${shortHash(version)}.jsonl`, await rowsOf(name, version));
  return (
    <>
      <ActionButton class="quiet download" action={action} onPress={save}>
        Download
      </ActionButton>
      <Failure failure={action.failure} />
    </>
  );
}

function Hash({ version }: { version: Version }) {
  return <code title={version.hash}>{shortHash(version.hash)}</code>;
}

function Versions({ dataset }: Props) {
  const pins = ({ pinned }: Version) => (
    <span class="prose">
      <Inline value={pinned?.suite.checks.map((check) => check.name).join(", ") ?? "nothing"} />
    </span>
  );
  return (
    <Card id="versions" title="Versions">
      <Table
        label="Versions"
        items={dataset.versions}
        empty="None has been published."
        columns={[
          ["Version", (version) => <Hash version={version} />],
          ["", ({ current }) => current && <Badge tone="pass">current</Badge>],
          ["Holds", holds],
          ["Pins", pins],
          ["Published", ({ created }) => when(created)],
          ["", ({ hash }) => <Download name={dataset.name} version={hash} />],
        ]}
      />
    </Card>
  );
}

const previewRows = 10;
const previewColumns = 12;

async function readPreview(name: string, from: number, signal: AbortSignal): Promise<Map<string, string>[]> {
  const parameters = { from: String(from), limit: String(previewRows), as_text: "true" };
  const response = await request(address(["versions", `${name}@draft`, "rows"], parameters), { signal });
  const lines = (await response.text()).split("\n").filter(Boolean);
  return lines.map((line) => new Map(Object.entries(JSON.parse(line))));
}

function Draft({ dataset: { name, draft, unpublished } }: Props) {
  const [from, setFrom] = useState(0);
  const rows = useLoaded((signal) => readPreview(name, from, signal), [from]);
  const to = Math.min(from + previewRows, draft.records);
  const actions = (
    <>
      <span class="dim">{holds(draft)}</span>
      {unpublished && <Badge tone="error">not published</Badge>}
      <Download name={name} version="draft" />
    </>
  );
  return (
    <Card id="draft" title="Draft" actions={actions}>
      <Shown loaded={rows}>{(value) => <Rows rows={value} />}</Shown>
      {draft.records > previewRows && (
        <div class="body row">
          <button type="button" aria-disabled={from === 0} onClick={() => setFrom(Math.max(from - previewRows, 0))}>
            Previous
          </button>
          <button type="button" aria-disabled={to === draft.records} onClick={() => to < draft.records && setFrom(to)}>
            Next
          </button>
          <span class="dim" role="status">
            {number(from + 1)} to {number(to)} of {number(draft.records)}
          </span>
        </div>
      )}
    </Card>
  );
}

function Rows({ rows }: { rows: Map<string, string>[] }) {
  const names = [...new Set(["id", ...rows.flatMap((row) => [...row.keys()])])].slice(0, previewColumns);
  const cellOf = (name: string) => (row: Map<string, string>) => (
    <span class={name === "id" ? "" : "prose"}>
      <Inline value={row.get(name) ?? ""} limit={name === "id" ? 60 : 300} />
    </span>
  );
  return <Table label="The draft's rows" items={rows} columns={names.map((name) => [visible(name, 40), cellOf(name)])} />;
}

function Publish({ dataset: { name, draft, versions }, reload }: Props) {
  const [suite, setSuite] = useKeptText(`suite ${name}`);
  const [unpins, setUnpins] = useState(false);
  const [outcome, setOutcome] = useState("");
  const action = useAction();
  const hasSuite = suite.trim() !== "";
  const mayUnpin = !hasSuite && versions.some(({ current, pinned }) => current && pinned);
  const publish = async () => {
    setOutcome("");
    // With the hash, the server refuses a draft other than the one on this page.
    const body = JSON.stringify({ draft: draft.hash, suite: hasSuite ? suite : "", unpin: mayUnpin && unpins });
    const version = await call<Version>(address(["datasets", name, "versions"]), { method: "POST", body }).finally(reload);
    setOutcome(`Published ${name}@${shortHash(version.hash)}.`);
  };
  return (
    <Card id="publishing" title="Publish the draft">
      <Form onSubmit={() => action.run(publish)}>
        <textarea
          id="suite"
          rows={5}
          spellcheck={false}
          placeholder="A suite whose checks and gates to pin. Leave this empty to keep those of the current version."
          aria-label="The suite to pin"
          value={suite}
          onInput={(event) => setSuite(event.currentTarget.value)}
        />
        <Failure failure={action.failure} />
        <div class="row">
          <ActionButton id="publish" class="primary" action={action}>
            Publish
          </ActionButton>
          {mayUnpin && (
            <label>
              <input id="unpin" type="checkbox" checked={unpins} onChange={() => setUnpins(!unpins)} /> Pin no checks
            </label>
          )}
          <span role="status">{outcome}</span>
        </div>
      </Form>
    </Card>
  );
}

function ReplacedDrafts({ dataset: { name, replaced_drafts }, reload }: Props) {
  const action = useAction();
  const restore = async ({ hash }: Version) => importDraft(name, await rowsOf(name, hash)).then(reload);
  const restoreButton = (version: Version) => (
    <ActionButton class="quiet restore" action={action} onPress={() => restore(version)}>
      Make it the draft
    </ActionButton>
  );
  return (
    <Card id="replaced" title="Drafts that were replaced before they were published">
      <Failure failure={action.failure} />
      <Table
        label="Replaced drafts"
        items={replaced_drafts}
        columns={[
          ["Draft", (version) => <Hash version={version} />],
          ["Holds", holds],
          ["Imported", ({ created }) => when(created)],
          ["", ({ hash }) => <Download name={name} version={hash} />],
          useAllows("evals:write") && ["", restoreButton],
        ]}
      />
    </Card>
  );
}
