import { Badge, Card } from "../components/parts";
import { address, type Dataset, useAllows } from "./api";
import { useAnswer } from "./hooks";
import { holds, ImportForm } from "./import";
import { href, Shown, shortHash, Table } from "./parts";

export function DatasetsPage() {
  const mayRead = useAllows("evals:read");
  const mayImport = useAllows("evals:write");
  const open = (name: string) => {
    if (mayRead) location.hash = href("dataset", name);
  };
  return (
    <main class="page">
      {mayRead && <Datasets />}
      {mayImport && <ImportForm onImport={open} />}
    </main>
  );
}

function Datasets() {
  const current = ({ versions }: Dataset) => shortHash(versions.find((version) => version.current)?.hash ?? "none");
  return (
    <Card id="datasets" title="Datasets">
      <Shown loaded={useAnswer<Dataset[]>(address(["datasets"]))}>
        {(datasets) => (
          <Table
            label="Datasets"
            items={datasets}
            empty="There are no datasets yet."
            columns={[
              ["Name", ({ name }) => <a href={href("dataset", name)}>{name}</a>],
              ["Current version", (dataset) => <code>{current(dataset)}</code>],
              ["Draft", ({ draft }) => holds(draft)],
              ["", ({ unpublished }) => unpublished && <Badge tone="error">not published</Badge>],
            ]}
          />
        )}
      </Shown>
    </Card>
  );
}
