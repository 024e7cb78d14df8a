import { useState } from "preact/hooks";
import { fetchOK } from "../components/http";
import { TopBar } from "../components/page";
import { Card } from "../components/parts";
import { address, authorized, setSecret } from "./api";
import { useAction } from "./hooks";
import { ActionButton, Failure, Form } from "./parts";

export function SignIn() {
  const [typed, setTyped] = useState("");
  const action = useAction();
  const open = async () => {
    const key = typed.trim();
    setTyped("");
    // A header cannot hold most other characters, and fetch would blame the network.
    if (/[^!-~]/.test(key)) throw new Error("That is no key: a key has only letters, digits and underscores.");
    await fetchOK(address(["key"]), authorized({}, key));
    setSecret(key);
  };
  return (
    <>
      <TopBar name="console" />
      <main class="page">
        <Card id="sign-in" title="Enter a key">
          <Form onSubmit={() => action.run(open)}>
            <p class="dim">
              <code>assay keys create</code> makes one. It stays in this tab until you close it.
            </p>
            <input
              id="key"
              type="password"
              autocomplete="off"
              aria-label="Key"
              required
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
            <Failure failure={action.failure} />
            <ActionButton action={action} class="primary">
              Open the console
            </ActionButton>
          </Form>
        </Card>
      </main>
    </>
  );
}
