// The form that adds a check, for those who would rather not write YAML.

import { useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { change, read, start } from "./client";
import type { Schema } from "./start";
import { quote, settingAt, withItem, withSetting } from "./yaml";

const firstModels = { judge: "openai:/gpt-5-mini", embeddings: "openai:/text-embedding-3-small" };
const settingsInSight = 2;

const checks = (start.schema.properties?.checks.items?.anyOf ?? []).filter(({ title }) => title !== "plugin" && title !== "command");

/** How a setting is asked for, and how what was typed becomes YAML. */
interface Control {
  words?: (string | number)[];
  isNumber?: boolean;
  placeholder?: string;
  yaml: (typed: string) => string;
}

function linesOf(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => line.trim());
}

function controlFor(key: string, schema: Schema): Control {
  const asTyped = (typed: string) => linesOf(typed).join(" ");
  const listOf = (item: (line: string) => string) => (typed: string) => `[${linesOf(typed).map(item).join(", ")}]`;
  const words = schema.type === "boolean" ? ["true"] : schema.enum;
  if (words) return { words, yaml: asTyped };
  if (["integer", "number"].includes([schema.type ?? ""].flat()[0])) return { isNumber: true, yaml: asTyped };
  if (key === "when") return { placeholder: "{field: topic, in: [billing]}", yaml: asTyped };
  if (schema.items?.properties) {
    return {
      placeholder: "One question a line; the answer yes fails",
      yaml: listOf((line) => `{question: ${quote(line)}, fail_when: yes}`),
    };
  }
  if (schema.items) return { placeholder: "One a line", yaml: listOf(quote) };
  if (Array.isArray(schema.type)) return { yaml: quote };
  return { placeholder: "JSON", yaml: asTyped };
}

function Setting({ name, schema }: { name: string; schema: Schema }) {
  const { words, isNumber, placeholder } = controlFor(name, schema);
  const isLong = schema.items || name === "rubric" || !schema.type;
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: it holds one of the three
    <label>
      {name}
      {words && (
        <select name={name}>
          {["", ...words].map((word) => (
            <option>{word}</option>
          ))}
        </select>
      )}
      {isNumber && <input name={name} type="number" step="any" />}
      {!words && !isNumber && <textarea name={name} rows={isLong ? 3 : 1} placeholder={placeholder} />}
      <small>{schema.description}</small>
    </label>
  );
}

function withCheck(suite: string, check: Schema, form: FormData): string {
  const settings: [string, string][] = [["type", check.title ?? ""]];
  for (const key of check["x-order"] ?? []) {
    const typed = String(form.get(key) ?? "");
    if (typed.trim()) settings.push([key, controlFor(key, check.properties?.[key] ?? {}).yaml(typed)]);
  }
  const added = withItem(suite, "checks", settings);
  const section = check.title === "similarity" ? "embeddings" : "judge";
  const lacksModel = form.get("model") === "" && settingAt(added, [section]) === undefined;
  return lacksModel ? withSetting(added, [section], `{model: "${firstModels[section]}"}`) : added;
}

export function NewCheck({ suite, onClose }: { suite: string; onClose: () => void }) {
  const [check, setCheck] = useState(checks[0]);
  const [problems, setProblems] = useState<string[]>([]);
  const keys = check["x-order"] ?? [];
  const first = keys.filter((key, i) => key === "name" || (i < settingsInSight && key !== "negate" && key !== "extract"));
  const setting = (key: string) => <Setting key={key} name={key} schema={check.properties?.[key] ?? {}} />;

  const add = async (form: HTMLFormElement) => {
    const added = withCheck(suite, check, new FormData(form));
    const old = (await read("problems", suite)).map(({ message }) => message);
    const fresh = (await read("problems", added)).filter(({ message }) => !old.includes(message));
    setProblems(fresh.map(({ message, hint }) => (hint ? `${message}: ${hint}` : message)));
    if (fresh.length > 0) return;
    await change("addCheck", added);
    onClose();
  };
  return (
    <Dialog title="Add a check" onClose={onClose}>
      <form
        class="settings"
        onSubmit={(event) => {
          event.preventDefault();
          add(event.currentTarget);
        }}
      >
        <label>
          Type
          <select
            id="check-type"
            onChange={(event) => {
              setCheck(checks[event.currentTarget.selectedIndex]);
              setProblems([]);
            }}
          >
            {checks.map(({ title }) => (
              <option>{title}</option>
            ))}
          </select>
          <small>{check.description}</small>
        </label>
        <div key={check.title} class="settings">
          {first.map(setting)}
          <details>
            <summary>More settings</summary>
            <div class="settings">{keys.filter((key) => !first.includes(key)).map(setting)}</div>
          </details>
        </div>
        <p id="check-problems" role="alert">
          {problems.join("\n")}
        </p>
        <div class="actions">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button id="confirm-check" type="submit" class="primary">
            Add
          </button>
        </div>
      </form>
    </Dialog>
  );
}
