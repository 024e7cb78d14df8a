// The team server's console. It shows the page that the fragment names, as #PAGE/ARGUMENT/…, if the key allows it.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useLoaded } from "../components/hooks";
import { mount, TopBar } from "../components/page";
import { Empty } from "../components/parts";
import { Inline } from "../components/text";
import { useRoute } from "../components/url";
import { address, allows, call, type Key, OwnKey, type Right, secret, secretChanged, setSecret } from "./api";
import { ComparePage } from "./compare";
import { DatasetPage } from "./dataset";
import { DatasetsPage } from "./datasets";
import { HistoryPage } from "./history";
import { KeysPage } from "./keys";
import { href, Shown } from "./parts";
import { RunPage } from "./run";
import { RunsPage, TestsPage } from "./runs";
import { SessionPage, SessionsPage } from "./sessions";
import { SignIn } from "./sign-in";
import "./console.css";

interface Page {
  /** A page with a title is in the top bar, and any other is `under` one that is. */
  title?: string;
  under?: string;
  /** The key needs one of these. */
  rights: Right[];
  show: (args: string[]) => ComponentChildren;
}

const pages = new Map<string, Page>([
  ["runs", { title: "Runs", rights: ["evals:read"], show: () => <RunsPage /> }],
  ["run", { under: "runs", rights: ["evals:read"], show: (args) => <RunPage run={args.slice(0, 2)} /> }],
  ["compare", { under: "runs", rights: ["evals:read"], show: (args) => <ComparePage a={args.slice(0, 2)} b={args.slice(2, 4)} /> }],
  ["tests", { title: "Trends", rights: ["evals:read"], show: () => <TestsPage /> }],
  ["test", { under: "tests", rights: ["evals:read"], show: ([agent = "", name = ""]) => <HistoryPage agent={agent} name={name} /> }],
  ["sessions", { title: "CI sessions", rights: ["ci:read"], show: () => <SessionsPage /> }],
  ["session", { under: "sessions", rights: ["ci:read"], show: ([id]) => <SessionPage id={id} /> }],
  ["datasets", { title: "Datasets", rights: ["evals:read", "evals:write"], show: () => <DatasetsPage /> }],
  ["dataset", { under: "datasets", rights: ["evals:read"], show: ([name]) => <DatasetPage name={name} /> }],
  ["keys", { title: "Keys", rights: ["keys"], show: () => <KeysPage /> }],
]);

function partsOf(route: string): string[] {
  try {
    return route.split("/").map(decodeURIComponent);
  } catch {
    return [route];
  }
}

function Unavailable({ page, own }: { page?: Page; own: Key }) {
  const mayRead = [...pages.values()].some(({ rights }) => rights.some((right) => allows(own, right)));
  const needed = page?.rights.map((right) => (right === "keys" ? "admin, with no restriction" : right)).join(" or ");
  return (
    <main class="page">
      <Empty>
        {mayRead || "This key can only record sessions, so the console has nothing to show it."}
        {mayRead && (page ? `This page needs a key with the scope ${needed}.` : "The console has no such page.")}
      </Empty>
    </main>
  );
}

function Pages({ own }: { own: Key }) {
  const route = useRoute();
  const isAllowed = (page: Page) => page.rights.some((right) => allows(own, right));
  const tabs = [...pages].filter(([, page]) => page.title && isAllowed(page));
  const [name, ...args] = partsOf(route || (tabs.at(0)?.[0] ?? ""));
  const page = pages.get(name);
  return (
    <OwnKey.Provider value={own}>
      <TopBar name="console">
        <nav class="grow">
          {tabs.map(([tab, { title }]) => (
            <a href={href(tab)} aria-current={tab === (page?.under ?? name)}>
              {title}
            </a>
          ))}
        </nav>
        <span class="dim" id="own-key" title={own.scopes.join(", ")}>
          <Inline value={own.name || own.id} limit={30} />
        </span>
        <button type="button" id="sign-out" class="quiet" onClick={() => setSecret()}>
          Forget the key
        </button>
      </TopBar>
      {page && isAllowed(page) ? <Fresh key={route}>{page.show(args)}</Fresh> : <Unavailable page={page} own={own} />}
    </OwnKey.Provider>
  );
}

/** With a key, it keeps one run's or dataset's state from showing under another's name. */
function Fresh({ children }: { children: ComponentChildren }) {
  return children;
}

function SignedIn() {
  const own = useLoaded((signal) => call<Key>(address(["key"]), { signal }), []);
  return <Shown loaded={own}>{(key) => <Pages own={key} />}</Shown>;
}

function Console() {
  const [current, setCurrent] = useState(secret);
  useEffect(() => addEventListener(secretChanged, () => setCurrent(secret())), []);
  return current ? <SignedIn key={current} /> : <SignIn />;
}

mount(<Console />);
