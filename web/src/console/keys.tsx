import { useContext, useState } from "preact/hooks";
import { confirmed } from "../components/dialog";
import { Badge, Card, Notice } from "../components/parts";
import { Inline, visible } from "../components/text";
import { address, call, type Key, OwnKey, type Scope } from "./api";
import { useAction, useAnswer } from "./hooks";
import { ActionButton, Failure, Form, Shown, Table, when } from "./parts";

const scopes: [Scope, string][] = [
  ["evals:read", "read datasets and runs"],
  ["evals:write", "import drafts"],
  ["ci:read", "read sessions"],
  ["ci:write", "record sessions"],
  ["admin", "all of these; publish, export and manage keys"],
];

export function KeysPage() {
  const keys = useAnswer<Key[]>(address(["keys"]));
  const own = useContext(OwnKey);
  const action = useAction();
  const revoke = async ({ id, name }: Key) => {
    const which = id === own.id ? "the key that you are using" : `the key ${visible(name || id)}`;
    if (!(await confirmed(`Revoke ${which}? This cannot be undone.`, "Revoke"))) return;
    await call(address(["keys", id]), { method: "DELETE" });
    keys.reload();
  };
  const state = (key: Key) =>
    key.revoked ? (
      <Badge>revoked</Badge>
    ) : (
      <ActionButton class="quiet revoke" action={action} onPress={() => revoke(key)}>
        Revoke
      </ActionButton>
    );
  const restriction = (names: string[] | null) => <Inline value={names?.join(", ") || "any"} limit={60} />;
  return (
    <main class="page">
      <Card id="keys" title="Keys">
        <Failure failure={action.failure} />
        <Shown loaded={keys}>
          {(list) => (
            <Table
              label="Keys"
              items={list}
              columns={[
                ["Id", ({ id }) => <code>{id}</code>],
                ["Name", ({ name }) => <Inline value={name} limit={60} />],
                ["Scopes", (key) => key.scopes.join(", ")],
                ["Datasets", ({ datasets }) => restriction(datasets)],
                ["Agents", ({ agents }) => restriction(agents)],
                ["Made", ({ created }) => when(created)],
                ["", state],
              ]}
            />
          )}
        </Shown>
      </Card>
      <NewKey onMade={keys.reload} />
    </main>
  );
}

/** Gives undefined only for an empty field. A stray comma must not lift a restriction, so the server is left to refuse it. */
function restrictionIn(text: string): string[] | undefined {
  if (text.trim() === "") return undefined;
  return text.split(",").flatMap((name) => name.trim() || []);
}

function NewKey({ onMade }: { onMade: () => void }) {
  const [typed, setTyped] = useState({ name: "", datasets: "", agents: "" });
  const [chosen, setChosen] = useState<Scope[]>([]);
  const [made, setMade] = useState<Key[]>([]);
  const action = useAction();
  const create = async () => {
    const wanted = { name: typed.name, scopes: chosen, datasets: restrictionIn(typed.datasets), agents: restrictionIn(typed.agents) };
    setMade([...made, await call<Key>(address(["keys"]), { method: "POST", body: JSON.stringify(wanted) })]);
    onMade();
  };
  const field = (name: keyof typeof typed, title: string) => (
    <label class="field">
      <span class="dim">{title}</span>
      <input name={name} value={typed[name]} onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })} />
    </label>
  );
  const toggle = (scope: Scope) => setChosen(chosen.includes(scope) ? chosen.filter((other) => other !== scope) : [...chosen, scope]);
  return (
    <Card id="new-key" title="Make a key">
      <Form onSubmit={() => action.run(create)}>
        <div class="row">
          {field("name", "What it is for")}
          {field("datasets", "Only these datasets, with commas")}
          {field("agents", "Only these agents, with commas")}
        </div>
        <fieldset class="scopes" aria-label="Scopes">
          {scopes.map(([scope, allowed]) => (
            <label>
              <input type="checkbox" value={scope} checked={chosen.includes(scope)} onChange={() => toggle(scope)} /> <code>{scope}</code>{" "}
              <span class="dim">{allowed}</span>
            </label>
          ))}
        </fieldset>
        <Failure failure={action.failure} />
        <div class="row">
          <ActionButton id="make-key" class="primary" action={action}>
            Make the key
          </ActionButton>
        </div>
        {made.map(({ secret }) => (
          <Notice>
            Copy it now, since only its hash is kept: <code class="secret">{secret}</code>
          </Notice>
        ))}
      </Form>
    </Card>
  );
}
