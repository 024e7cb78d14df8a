// Markdown, built as elements from a lexer's tokens. HTML stays text, and links and images show where
// they lead without leading there, so a reply can neither run nor load anything.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { revealed, Text } from "./text";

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

function elements(tokens: Token[], depth: number): ComponentChildren {
  if (depth > maxDepth) throw new RangeError("the text is nested too deeply to show as Markdown");
  return tokens.map((token) => element(token as MarkedToken, (inner) => elements(inner, depth + 1)));
}

const entities = new Map(Object.entries({ "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": "\u00a0" }));

type Inner = (tokens: Token[]) => ComponentChildren;

function element(token: MarkedToken, inner: Inner): ComponentChildren {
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
          {token.lang && <span class="language">{revealed(token.lang)}</span>}
          {revealed(token.text)}
        </pre>
      );
    case "codespan":
      return <code>{revealed(token.text)}</code>;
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
          {token.raw.startsWith("[") && destination(token)}
        </>
      );
    case "image":
      return (
        <>
          <span class="badge">image</span> {revealed(token.text)}
          {destination(token)}
        </>
      );
    case "text":
      return token.tokens ? inner(token.tokens) : revealed(token.text.replace(/&\w+;/g, (name) => entities.get(name) ?? name));
    case "escape":
      // Models write \( and \[ around mathematics.
      return "()[]".includes(token.text) ? token.raw : token.text;
    default:
      // HTML, comments and link definitions: what a renderer would hide is what a reviewer must see.
      return revealed(token.raw);
  }
}

function destination({ href, title }: Tokens.Link | Tokens.Image) {
  return <bdi class="dim"> ({revealed(title ? `${href} "${title}"` : href)})</bdi>;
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

function read(text: string): ComponentChildren | undefined {
  if (text.length > maxLength) return undefined;
  try {
    return elements(new BoundedLexer({ gfm: true }).lex(text), 0);
  } catch {
    // Browsers differ in what they throw when the stack runs out.
    return undefined;
  }
}

export function Markdown({ value }: { value: string }) {
  const content = useMemo(() => read(value), [value]);
  if (content) return <div class="text markdown">{content}</div>;
  return (
    <>
      <p class="dim small">This is too long or too intricate for Markdown, so it is shown as written.</p>
      <Text value={value} />
    </>
  );
}
