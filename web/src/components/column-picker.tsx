import { Inline, visible } from "./text";

interface ColumnPickerProps {
  /** The file's columns, each with a value from an early row. */
  columns: { name: string; sample?: string }[];
  /** The fields that a column can fill, such as `{ name: "output", title: "Reply" }`. */
  fields: { name: string; title: string }[];
  /** The column of each field that has been given one. */
  value: Record<string, string>;
  onChange: (value: Record<string, string>) => void;
}

/** Lets people say which column of their file holds each field of a case. */
export function ColumnPicker({ columns, fields, value, onChange }: ColumnPickerProps) {
  const choose = (field: string, column: string) => {
    const chosen = Object.entries({ ...value, [field]: column });
    onChange(Object.fromEntries(chosen.filter(([, name]) => name !== "")));
  };
  return (
    <div class="column-picker">
      {fields.map((field) => {
        const chosen = value[field.name] ?? "";
        const column = columns.find(({ name }) => name === chosen);
        return (
          <label key={field.name}>
            <span>{field.title}</span>
            <select name={field.name} value={chosen} onChange={(event) => choose(field.name, event.currentTarget.value)}>
              <option value="">Automatic</option>
              {chosen && !column && <option value={chosen}>{visible(chosen)}</option>}
              {columns.map(({ name }) => (
                <option key={name} value={name}>
                  {visible(name)}
                </option>
              ))}
            </select>
            <span class="dim clip">
              <Inline value={column?.sample ?? ""} />
            </span>
          </label>
        );
      })}
    </div>
  );
}
