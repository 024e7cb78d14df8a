// Small parts that every page uses.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { number } from "./format";

const tones = new Map([
  ["passed", "pass"],
  ["failed", "fail"],
]);

/** A status or a state. Pass, fail and error have colours, and anything else is grey. */
export function Badge({ tone, children }: { tone?: string; children?: ComponentChildren }) {
  const colour = tones.get(tone ?? "") ?? tone ?? "";
  return <span class={`badge ${colour}`}>{children ?? tone}</span>;
}

interface CardProps {
  title: ComponentChildren;
  /** Controls, at the end of the heading. */
  actions?: ComponentChildren;
  id?: string;
  class?: string;
  children?: ComponentChildren;
}

export function Card({ title, actions, id, class: extra = "", children }: CardProps) {
  return (
    <section id={id} class={`card ${extra}`}>
      <div class="heading">
        <h2>{title}</h2>
        <span class="grow" />
        {actions}
      </div>
      {children}
    </section>
  );
}

interface NoticeProps {
  tone?: "info" | "fail" | "error";
  onDismiss?: () => void;
  children: ComponentChildren;
}

/** A line that tells people something. A screen reader says it when it appears. */
export function Notice({ tone = "info", onDismiss, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={tone === "info" ? "status" : "alert"}>
      <div class="grow">{children}</div>
      {onDismiss && (
        <button type="button" class="quiet" onClick={onDismiss}>
          Dismiss
        </button>
      )}
    </div>
  );
}

interface TabsProps<Value> {
  label: string;
  options: readonly (readonly [value: Value, title: ComponentChildren])[];
  value: Value;
  onChange: (value: Value) => void;
}

/** Buttons of which one is pressed. */
export function Tabs<Value extends string | number>({ label, options, value, onChange }: TabsProps<Value>) {
  return (
    <fieldset class="tabs" aria-label={label}>
      {options.map(([option, title]) => (
        <button key={option} type="button" value={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {title}
        </button>
      ))}
    </fieldset>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

/** A box that scrolls, which the keyboard can reach. */
export function Scroller({ label, class: extra = "", children }: { label: string; class?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: without the focus, the arrow keys cannot scroll it
    <section class={`scroller ${extra}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

/** Returns the start of a list that may be very long, and a button that shows more of it. */
export function useFirst<Item>(items: readonly Item[], first: number): [Item[], ComponentChildren] {
  const [limit, setLimit] = useState(first);
  const left = items.length - limit;
  const more = left > 0 && (
    <button type="button" class="more" onClick={() => setLimit(limit + 500)}>
      Show more ({number(left)} left)
    </button>
  );
  return [items.slice(0, limit), more];
}
