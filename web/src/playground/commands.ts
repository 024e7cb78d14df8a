// What the page can ask of its worker.

import type { Case, Query } from "../model";
import { casesFile, suiteFiles } from "./downloads";
import { blankCase, mappedTo, withCaseAdded, withCaseEdited, withCaseRemoved, withColumns } from "./edits";
import { type Fields, fieldsOf, markField, markOf, type Path, replyPathIn, stringsIn, withValue } from "./fields";
import { problemsIn } from "./grader";
import { Judges } from "./judges";
import { type Opening, originalWork, withFile, workOf } from "./opening";
import type { Session, Version } from "./session";
import { maxFileBytes, maxLinkBytes, maxLinkCharacters, pack, type Shared, unpackWork, workInPage } from "./sharing";
import type { Project, Start } from "./start";
import { rowsOf, type Work } from "./work";

/** The open case, with what is needed to edit it. */
export interface Detail {
  whole: Case;
  row: string;
  mark?: boolean;
  /** Set where the reply is one string of the row. */
  reply?: { path: Path; text: string };
  version: Version;
}

const sampledRows = 50;
const sampleCharacters = 200;

function answerOf({ reply }: Case): string | undefined {
  return reply?.messages.flatMap(({ parts }) => parts).find(({ id }) => id === reply.answer)?.text;
}

export function commandsOf(session: Session, opening: Opening) {
  const { start, pageURL } = opening;
  const { grader, store } = session;
  const judges = new Judges(session, pageURL);

  const open = (label: string, load: () => Promise<Work>) => session.change({ label: `opening ${label}` }, load);
  const openShared = async (code: string, what: "link" | "file") => {
    await open(`a ${what}`, async () => (await unpackWork(code, what)).work);
    session.keeper.keepWork(session.work);
  };
  const setValue = (path: Path, value: unknown) => (fields: Fields | undefined) => {
    if (!fields) throw new Error("This row is not a JSON object. Write it again under Edit, or remove it.");
    return withValue(fields, path, value) as Fields;
  };

  async function shared(withGrades: boolean): Promise<Blob> {
    await session.settled();
    const { title, suite, files, joinedFields } = session.work;
    const table = session.graded?.table;
    const rows = rowsOf(session.work);
    const paid = Object.entries(table?.setup.answers ?? {}).filter(([, answer]) => answer.text !== undefined);
    const texts = rows.map(({ text }) => text);
    const content: Shared = { suite, files, rows: texts, title, joined_fields: joinedFields, answers: Object.fromEntries(paid) };
    if (withGrades) {
      if (!table || session.problems.length > 0) throw new Error("The file holds the verdicts, so fix the suite's problems first.");
      const cases = (await grader.show(table.setup, rows)).map((whole) => JSON.stringify(whole)).join("\n");
      content.graded = { ...table.grades, answered: [], open: [], cases };
    }
    return new Blob([JSON.stringify(content)]);
  }

  return {
    async page(query: Query, marks: string, offset: number, limit: number) {
      return (await session.graded?.table.page(query, marks, offset, limit)) ?? { rows: [], total: 0 };
    },

    place: (query: Query, marks: string, key: string) => session.graded?.table.place(query, marks, key),

    async detail(key: string): Promise<Detail | undefined> {
      // A row that has just been added or brought back is not in the table yet.
      if (!session.graded?.table.row(key)) await session.settled();
      const { graded } = session;
      const row = graded?.table.row(key)?.text;
      if (!graded || row === undefined) return;
      const [whole] = await graded.table.cases([key]);
      const text = answerOf(whole) ?? "";
      const path = replyPathIn(fieldsOf(row) ?? {}, text, mappedTo(graded.work, "output"));
      // A mark shows at once, however long the cases take to grade again.
      const mark = markOf(rowsOf(session.work).find((latest) => latest.key === key)?.text ?? row);
      return { whole, row, mark, reply: path && { path, text }, version: graded.version };
    },

    async replay(key: string) {
      const table = session.graded?.table;
      const row = table?.row(key);
      if (!table || !row) return;
      return grader.replay(table.setup, row).then(
        (replay) => ({ replay, problems: [] }),
        (error) => ({ replay: undefined, problems: problemsIn(error) }),
      );
    },

    /** Returns the problems that a suite would have. */
    problems: (suite: string) => grader.describe({ ...session.work, suite }).then(() => [], problemsIn),

    /** Returns the rows' columns, and the one that the suite gives each field. */
    columns() {
      const samples = new Map<string, string>();
      for (const { text } of rowsOf(session.work).slice(0, sampledRows)) {
        const fields = fieldsOf(text) ?? {};
        const nested = stringsIn(fields).filter(([path]) => path.length > 1 && path.every((key) => /^\w+$/.test(key)));
        const found = [...Object.entries(fields), ...nested.slice(0, sampledRows).map(([path, value]) => [path.join("."), value] as const)];
        for (const [name, value] of found) {
          const sample = typeof value === "string" ? value : JSON.stringify(value);
          if (!samples.get(name)) samples.set(name, sample.slice(0, sampleCharacters));
        }
      }
      const expectations = session.graded?.table.grades.description.expectations ?? [];
      const fields = [...new Set(["output", "input", "id", "expected_output", ...expectations])];
      const offered = fields.filter((field) => !session.work.joinedFields?.includes(field));
      return {
        columns: [...samples].map(([name, sample]) => ({ name, sample })),
        chosen: Object.fromEntries(offered.map((field) => [field, mappedTo(session.work, field) ?? ""])),
      };
    },

    typeSuite: (suite: string) => session.change({ label: "typing in the suite", typedIn: "suite" }, (work) => ({ ...work, suite })),
    addCheck: (suite: string) => session.change({ label: "adding a check" }, (work) => ({ ...work, suite })),
    setColumns: (columns: Record<string, string>) => session.change({ label: "choosing a column" }, (work) => withColumns(work, columns)),

    typeReply: (key: string, path: Path, reply: string) =>
      session.change({ label: "editing a reply", key, typedIn: "reply" }, (work) => withCaseEdited(work, key, setValue(path, reply))),

    typeRow: (key: string, row: string) =>
      session.change({ label: "editing a case", key, typedIn: "row" }, (work) => withCaseEdited(work, key, () => fieldsOf(row) ?? {})),

    mark: (key: string, mark: boolean | undefined) =>
      session.change({ label: "marking a case", key }, (work) => withCaseEdited(work, key, setValue([markField], mark))),

    /** Returns the new row's key. */
    async addCase() {
      const row = blankCase(session.work, session.graded?.table.grades.description);
      await session.change({ label: "adding a case", key: row.key }, (work) => withCaseAdded(work, row));
      return row.key;
    },

    /** Returns the key of the row that takes its place in the table. */
    async removeCase(key: string): Promise<string | undefined> {
      const next = session.graded?.table.neighbour(key);
      await session.change({ label: "removing a case", key }, (work) => withCaseRemoved(work, key));
      return next;
    },

    step: (direction: "undo" | "redo") => session.step(direction),

    async openFile(file: File) {
      if (/\.html?$/i.test(file.name)) return openShared(workInPage(await file.text()), "file");
      return session.change({ label: `opening ${file.name}` }, (work) => withFile(work, file, grader));
    },
    openProject: (project: Project) => open(project.title, () => workOf(project, pageURL)),
    openDraft: (id: string) => open("kept work", () => store.load(id)),
    openShared,
    openOriginal: () => open("the original", () => originalWork(opening)),

    async drafts() {
      return (await store.list()).map(({ draft, title, cases, savedAt }) => ({ id: draft, title, cases, savedAt }));
    },
    async deleteDraft(id: string) {
      await store.delete(id);
      // That may have made room.
      await session.keeper.write();
    },

    askJudges: () => judges.ask(),
    stopJudges: () => judges.stop(),

    async suiteFiles() {
      await session.settled();
      const totals = session.graded?.totals;
      return suiteFiles(session.work, totals !== undefined && totals.unread < totals.cases);
    },
    casesFile: () => casesFile(session.work),

    /** Returns the work, packed for a link. */
    async linkCode() {
      const content = await shared(false);
      const code = content.size <= maxLinkBytes && (await pack(content));
      if (!code || code.length > maxLinkCharacters) throw new Error("There is too much here for a link. Save a file instead.");
      return code;
    },

    /** Returns the data for a copy of the page that holds the work: with the module if there is one, and otherwise with the verdicts. */
    async fileData(): Promise<Blob> {
      const { schema, examples, module_url } = start;
      const module = module_url ? await pack(await (await fetch(new URL(module_url, pageURL))).blob()) : start.module;
      const content = await shared(!module);
      if (content.size > maxFileBytes) throw new Error("There is too much here for one file. Download the suite and its cases instead.");
      const code = await pack(content);
      const data: Start = module
        ? { shared: code, module, schema, examples, judges: false }
        : { recorded: code, schema, examples: [], judges: false };
      return new Blob([JSON.stringify(data).replaceAll("<", "\\u003c")]);
    },
  };
}

export type Commands = ReturnType<typeof commandsOf>;
