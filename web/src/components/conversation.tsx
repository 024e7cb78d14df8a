// What a model was given and what it produced, with the marks of one verdict.

import type { ComponentChildren } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import type { Field, Mark, Message, Part, PartKind, Reply } from "../model";
import { count, duration, money, number } from "./format";
import { indented } from "./json";
import { Markdown } from "./markdown";
import { Badge, useFirst } from "./parts";
import { has, Sought } from "./search";
import { Inline, marked, type Range, Text } from "./text";

/** How to show texts. */
export interface Reading {
  markdown: boolean;
  /** By the id of their part. */
  marks: Map<string, (Mark & Range)[]>;
}

const kindTitles = new Map<PartKind, string>([
  ["refusal", "refusal"],
  ["reasoning", "reasoning"],
  ["call", "tool call"],
  ["result", "tool result"],
  ["other", "other text"],
]);

/** How much of a text shows at first, where it is not the answer. A long prompt would push the answer out of sight. */
const briefLimit = 1200;

function PartText({
  part: { kind, text },
  marks,
  markdown,
  isAnswer,
}: {
  part: Part;
  marks: Range[];
  markdown: boolean;
  isAnswer: boolean;
}) {
  if (text === "" && marks.length === 0) return <p class="text dim">(empty)</p>;
  const isCode = kind === "call" || kind === "result";
  const limit = isAnswer || marks.length > 0 ? undefined : briefLimit;
  if (!markdown) return <Text value={text} marks={marks} limit={limit} class={isCode ? "text code" : "text"} />;
  const json = indented(text);
  // Marks are places in the text as written.
  if (json || isCode) return <Text value={json && marks.length === 0 ? json : text} marks={marks} limit={limit} class="text code" />;
  if (limit && text.length > limit) return <Text value={text} limit={limit} />;
  return <Markdown value={text} marks={marks} />;
}

function PartView({ part, reading, isAnswer }: { part: Part; reading: Reading; isAnswer: boolean }) {
  const marks = reading.marks.get(part.id);
  const inName = marks?.filter((mark) => mark.in_name) ?? [];
  const inText = useMemo(() => marks?.filter((mark) => !mark.in_name) ?? [], [marks]);
  const title = kindTitles.get(part.kind);
  return (
    <div class={isAnswer ? "part answer" : "part"} data-kind={part.kind}>
      {(title || part.name) && (
        <p class="part-title">
          {title} <code>{inName.length > 0 ? <bdi>{marked(part.name ?? "", inName)}</bdi> : <Inline value={part.name ?? ""} />}</code>
        </p>
      )}
      <PartText part={part} marks={inText} markdown={reading.markdown} isAnswer={isAnswer} />
    </div>
  );
}

/** Lists items, and folds the middle of a long list away. A marked item is never folded. */
function Folded<Item>(props: {
  items: Item[];
  keep: number;
  noun: string;
  isMarked: (item: Item) => boolean;
  show: (item: Item) => ComponentChildren;
}) {
  const { items, keep, noun, isMarked, show } = props;
  const [head, setHead] = useState(keep);
  const shown = [];
  let folded = 0;
  for (const [i, item] of items.entries()) {
    const isShown = i < head || i >= items.length - keep || isMarked(item);
    if (!isShown) {
      folded++;
      continue;
    }
    if (folded > 0) {
      shown.push(
        <button key={`before ${i}`} type="button" class="more" onClick={() => setHead(head + 200)}>
          Show more ({count(folded, noun)} here)
        </button>,
      );
    }
    folded = 0;
    shown.push(<div key={i}>{show(item)}</div>);
  }
  return <>{shown}</>;
}

function Messages({ messages, reading, answer }: { messages: Message[]; reading: Reading; answer?: string }) {
  const sought = useContext(Sought);
  const firstFound = messages.flatMap(({ parts }) => parts).find((part) => has(part.text, sought));
  const hasCurrentMark = (part: Part) => reading.marks.get(part.id)?.some((mark) => mark.current) ?? false;
  const isMarked = (part: Part) => part.id === answer || part === firstFound || hasCurrentMark(part);
  const showPart = (part: Part) => <PartView part={part} reading={reading} isAnswer={part.id === answer} />;
  const showMessage = ({ role, parts }: Message) => {
    // A reply that only calls tools has an empty answer, which is not worth a box.
    const worthShowing = parts.filter((part) => parts.length === 1 || part.text !== "" || part.name || reading.marks.has(part.id));
    return (
      <div class="message">
        <h3>
          <Inline value={role} />
        </h3>
        <Folded items={worthShowing} keep={20} noun="part" isMarked={isMarked} show={showPart} />
      </div>
    );
  };
  return <Folded items={messages} keep={30} noun="message" isMarked={({ parts }) => parts.some(isMarked)} show={showMessage} />;
}

function Named({ title, fields }: { title: string; fields: Field[] }) {
  const [shown, more] = useFirst(fields, 30);
  if (fields.length === 0) return null;
  return (
    <div class="message">
      <h3>{title}</h3>
      <dl class="fields">
        {shown.map(({ name, text }) => (
          <>
            <dt>
              <Inline value={name} />
            </dt>
            <dd>
              <Text value={text} limit={briefLimit} class="plain" />
            </dd>
          </>
        ))}
      </dl>
      {more}
    </div>
  );
}

function Facts({ reply: { finish_reason, usage, latency_ms, cost } }: { reply: Reply }) {
  const facts = [];
  if (finish_reason) facts.push(`ended by ${finish_reason}`);
  if (usage) facts.push(`${number(usage.input_tokens)} tokens in, ${number(usage.output_tokens)} out`);
  if (latency_ms !== undefined) facts.push(duration(latency_ms));
  if (cost !== undefined) facts.push(money(cost));
  if (facts.length === 0) return null;
  return (
    <p class="dim small">
      <Inline value={facts.join(" · ")} />
    </p>
  );
}

interface ConversationProps {
  input?: Message[];
  reply?: Reply;
  fields?: Field[];
  reading: Reading;
}

export function Conversation({ input = [], reply, fields = [], reading }: ConversationProps) {
  const contexts = (reply?.contexts ?? []).map((text, i) => ({ name: String(i + 1), text }));
  return (
    <>
      <Messages messages={input} reading={reading} />
      {reply ? (
        <div class="reply">
          <Messages messages={reply.messages} reading={reading} answer={reply.answer} />
          <Facts reply={reply} />
        </div>
      ) : (
        <p class="no-reply">
          <Badge>no reply to show</Badge>
        </p>
      )}
      <Named title="contexts" fields={contexts} />
      <Named title="fields" fields={fields} />
    </>
  );
}
