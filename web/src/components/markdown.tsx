// Markdown, built as elements from a lexer's tokens. HTML stays text, and links and images show where
// they lead without leading there, so a reply can neither run nor load anything.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { hitsIn, Sought } from "./search";
import { type Range, Text } from "./text";
import { Tracer } from "./tracer";

// The lexer takes quadratic time on some texts, and recurses on nesting. Past these, text is shown as written.
const maxLength = 50_000;
const maxParagraph = 5_000;
// A table fills its short rows with empty cells, so a short text can have millions.
const maxBlocks = 10_000;
const maxMilliseconds = 1000;

class BoundedLexer extends Lexer {
  #deadline = performance.now() + maxMilliseconds;

  #checkTime() {
    if (performance.now() > this.#deadline) throw new RangeError("the text takes too long to read as Markdown");
  }

  override blockTokens(...args: [string, Token[]?, boolean?]) {
    this.#checkTime();
    return super.blockTokens(...args) as ReturnType<Lexer["lex"]>;
  }

  override inline(source: string, tokens?: Token[]) {
    if (this.inlineQueue.length > maxBlocks) throw new RangeError("the text has too many blocks to show as Markdown");
    return super.inline(source, tokens);
  }

  override inlineTokens(source: string, tokens: Token[] = []) {
    this.#checkTime();
    if (source.length <= maxParagraph) return super.inlineTokens(source, tokens);
    tokens.push({ type: "text", raw: source, text: source });
    return tokens;
  }
}

const maxDepth = 40;

function elements(tokens: Token[], tracer: Tracer, depth: number): ComponentChildren {
  if (depth > maxDepth) throw new RangeError("the text is nested too deeply to show as Markdown");
  return tokens.map((token) => element(token as MarkedToken, tracer, (inner) => elements(inner, tracer, depth + 1)));
}

const entities = new Map(Object.entries({ "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": "\u00a0" }));

type Inner = (tokens: Token[]) => ComponentChildren;

function element(token: MarkedToken, tracer: Tracer, inner: Inner): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{inner(token.tokens)}</p>;
    case "heading":
      // A real heading would join the page's own outline.
      return <p class={`markdown-title level-${token.depth}`}>{inner(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{inner(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item) => <li dir="auto">{inner(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token, inner);
    case "code":
      return (
        <pre>
          {token.lang && <span class="language">{tracer.next(token.lang)}</span>}
          {tracer.next(token.text)}
        </pre>
      );
    case "codespan":
      return <code>{tracer.next(token.text)}</code>;
    case "strong":
      return <strong>{inner(token.tokens)}</strong>;
    case "em":
      return <em>{inner(token.tokens)}</em>;
    case "del":
      return <s>{inner(token.tokens)}</s>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "link":
      return (
        <>
          <span class="link">{inner(token.tokens)}</span>
          {token.raw.startsWith("[") && destination(token, tracer)}
        </>
      );
    case "image":
      return (
        <>
          <span class="badge">image</span> {tracer.next(token.text)}
          {destination(token, tracer)}
        </>
      );
    case "text":
      return token.tokens ? inner(token.tokens) : withEntities(token.text, tracer);
    case "escape":
      // Models write \( and \[ around mathematics.
      return tracer.next("()[]".includes(token.text) ? token.raw : token.text);
    default:
      // HTML, comments and link definitions: what a renderer would hide is what a reviewer must see.
      return tracer.next(token.raw);
  }
}

function withEntities(text: string, tracer: Tracer): ComponentChildren {
  return text.split(/(&\w+;)/).map((piece) => entities.get(piece) ?? tracer.next(piece));
}

function destination({ href, title }: Tokens.Link | Tokens.Image, tracer: Tracer) {
  return (
    <bdi class="dim">
      {" "}
      ({tracer.next(href)}
      {title && [' "', tracer.next(title), '"']})
    </bdi>
  );
}

function table({ header, rows, align }: Tokens.Table, inner: Inner) {
  const style = (column: number) => ({ textAlign: align[column] ?? "start" });
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell, column) => (
            <th style={style(column)}>{inner(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell, column) => (
              <td style={style(column)}>{inner(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Returns the elements, or else why the text is shown as written. */
function read(text: string, ranges: Range[]): { content?: ComponentChildren; obstacle?: string } {
  const intricate = { obstacle: "This is too long or too intricate for Markdown" };
  if (text.length > maxLength) return intricate;
  try {
    const tracer = new Tracer(text, ranges);
    const content = elements(new BoundedLexer({ gfm: true }).lex(text), tracer, 0);
    return tracer.hasShownAll() ? { content } : { obstacle: "Markdown would hide what is marked here" };
  } catch {
    // Browsers differ in what they throw when the stack runs out.
    return intricate;
  }
}

export function Markdown({ value, marks }: { value: string; marks: Range[] }) {
  const sought = useContext(Sought);
  const { content, obstacle } = useMemo(() => read(value, [...marks, ...hitsIn(value, sought)]), [value, marks, sought]);
  if (content) return <div class="text markdown">{content}</div>;
  return (
    <>
      <p class="dim small">{obstacle}, so it is shown as written.</p>
      <Text value={value} marks={marks} />
    </>
  );
}
