// Importing a file as a dataset's draft.

import { useContext, useRef, useState } from "preact/hooks";
import { ColumnPicker } from "../components/column-picker";
import { confirmed } from "../components/dialog";
import { FileButton } from "../components/files";
import { count, number } from "../components/format";
import { Card } from "../components/parts";
import { Inline } from "../components/text";
import { address, call, hasStatus, type Import, OwnKey, type Version } from "./api";
import { useAction, useKeptText } from "./hooks";
import { ActionButton, Failure, Form } from "./parts";

export function holds({ records, archived }: Version): string {
  return `${count(records, "record")}, ${number(records - archived)} usable in runs, ${number(archived)} archived`;
}

/** Replaces a dataset's draft, and asks first if that was never published. It gives undefined where the answer is no. */
export async function importDraft(name: string, content: Blob, parameters: string[][] = []): Promise<Import | undefined> {
  const send = (keep: boolean) =>
    call<Import>(address(["datasets", name, "draft"], [...parameters, ["keep", String(keep)]]), { method: "PUT", body: content });
  try {
    return await send(true);
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
  }
  const question = `${name} has a draft that was never published. Replace it? It will be kept among the replaced drafts.`;
  return (await confirmed(question, "Replace the draft")) ? send(false) : undefined;
}

interface Column {
  name: string;
  sample: string;
}

const fields = [
  { name: "input", title: "Input" },
  { name: "expected_output", title: "Expected output" },
  { name: "id", title: "Id" },
  { name: "status", title: "Status" },
];

/** The columns, as the server names them, that can stand for a case's input. */
const inputColumns = ["input", "inputs", "messages", "turns", "goal"];

/** Reads mappings such as "inputs.topic=Topic, context=Notes". The server checks them. */
const pairsIn = (text: string) => text.split(",").filter((pair) => pair.trim());

/** A browser will not send a file that has changed since it was chosen, and blames the network. */
async function hasChanged(file: File): Promise<boolean> {
  try {
    await file.slice(0, 1).arrayBuffer();
    return false;
  } catch {
    return true;
  }
}

interface ImportFormProps {
  /** The dataset whose draft to replace. Without it, the form asks for a name. */
  dataset?: string;
  onImport: (name: string) => void;
}

export function ImportForm({ dataset, onImport }: ImportFormProps) {
  const allowedNames = useContext(OwnKey).datasets ?? [];
  const [typedName, setName] = useKeptText("dataset name");
  const [otherFields, setOtherFields] = useKeptText(`fields ${dataset ?? ""}`);
  const [chosen, setChosen] = useState<{ file: File; columns: Column[] }>();
  const [mapping, setMapping] = useState<Record<string, string>>({});
  const [outcome, setOutcome] = useState("");
  const action = useAction();
  const nameField = useRef<HTMLInputElement>(null);
  const name = dataset ?? (allowedNames.length > 0 && !allowedNames.includes(typedName) ? allowedNames[0] : typedName.trim());

  const choose = async (file: File) => {
    setChosen(undefined);
    setOutcome("");
    const columns = await call<Column[]>(address(["columns"], { file: file.name }), { method: "POST", body: file });
    setMapping(Object.fromEntries(Object.entries(mapping).filter(([, column]) => columns.some(({ name }) => name === column))));
    setChosen({ file, columns });
  };
  /** Returns the file and its parameters, or says what is missing. */
  const prepare = async (): Promise<[File, string[][]]> => {
    setOutcome("");
    if (!name) {
      nameField.current?.focus();
      throw new Error("Give the dataset a name.");
    }
    if (!chosen) throw new Error("Choose a file of cases.");
    const { file, columns } = chosen;
    if (await hasChanged(file)) {
      setChosen(undefined);
      throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
    }
    const pairs = [...Object.entries(mapping).map((pair) => pair.join("=")), ...pairsIn(otherFields)];
    const known = [...columns.map(({ name }) => name), ...pairs].map((text) => text.trim().split(/[.=]/)[0]);
    if (columns.length > 0 && !inputColumns.some((column) => known.includes(column))) {
      throw new Error("No column is named input. Pick the one that holds each case's input.");
    }
    return [file, [["file", file.name], ...pairs.map((pair) => ["field", pair])]];
  };
  const describe = (draft: Import) =>
    `${holds(draft)}${draft.no_reference > 0 ? `; ${number(draft.no_reference)} with no expected output` : ""}`;
  const validate = async () => {
    const [body, parameters] = await prepare();
    const draft = await call<Import>(address(["datasets", name, "draft"], [...parameters, ["dry_run", "true"]]), { method: "PUT", body });
    setOutcome(`The file is valid: ${describe(draft)}.`);
  };
  const submit = async () => {
    const draft = await importDraft(name, ...(await prepare()));
    setOutcome(draft ? `It is now the draft of ${name}: ${describe(draft)}.` : "Nothing was imported.");
    if (!draft) return;
    if (!dataset) setName("");
    onImport(name);
  };
  const nameChoice =
    allowedNames.length > 0 ? (
      <select id="name" aria-label="The dataset's name" value={name} onChange={(event) => setName(event.currentTarget.value)}>
        {allowedNames.map((allowed) => (
          <option>{allowed}</option>
        ))}
      </select>
    ) : (
      <input
        ref={nameField}
        id="name"
        placeholder="Name"
        aria-label="The dataset's name"
        value={typedName}
        onInput={(event) => setName(event.currentTarget.value)}
      />
    );
  return (
    <Card id="importing" title={dataset ? "Replace the draft" : "Import a dataset"}>
      <Form onSubmit={() => action.run(submit)}>
        <p class="dim">JSON Lines, JSON, CSV, TSV, a workbook or Parquet. A file with any problem imports nothing.</p>
        <div class="row">
          {!dataset && nameChoice}
          <FileButton id="file" onFile={(file) => action.run(() => choose(file))}>
            Choose a file…
          </FileButton>
          <span id="file-name">{chosen && <Inline value={chosen.file.name} />}</span>
        </div>
        {chosen && (
          <>
            <ColumnPicker columns={chosen.columns} fields={fields} value={mapping} onChange={setMapping} />
            <input
              id="other-fields"
              placeholder="Other fields, as in inputs.topic=Topic, guidelines=Notes"
              aria-label="Other fields"
              value={otherFields}
              onInput={(event) => setOtherFields(event.currentTarget.value)}
            />
          </>
        )}
        <Failure failure={action.failure} />
        <div class="row">
          <ActionButton id="validate" action={action} onPress={validate}>
            Validate
          </ActionButton>
          <ActionButton id="import" class="primary" action={action}>
            Import
          </ActionButton>
          <span id="validation" role="status">
            {action.busy ? "Reading the file…" : outcome}
          </span>
        </div>
      </Form>
    </Card>
  );
}
