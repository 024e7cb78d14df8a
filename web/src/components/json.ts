const maxLength = 200_000;
const maxDepth = 40;

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

function isObjectOrList(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}

/**
 * Returns a JSON object or list with one member a line, or undefined for any other text.
 * It moves only white space, where JSON.stringify would round numbers and drop repeated keys.
 */
export function indented(text: string): string | undefined {
  if (text.length > maxLength || !isObjectOrList(text)) return undefined;
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, maxDepth))}`;
  const pieces = (text.match(token) ?? []).map((piece) => {
    switch (piece) {
      case "{":
      case "[":
        depth++;
        return piece + newLine();
      case "}":
      case "]":
        depth--;
        return newLine() + piece;
      case ",":
        return piece + newLine();
      case ":":
        return ": ";
      default:
        return piece;
    }
  });
  return pieces.join("");
}
