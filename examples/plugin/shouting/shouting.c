// A plug-in that fails a reply with more capital letters than small ones.
//
//   clang --target=wasm32-wasi -O2 -o shouting.wasm shouting/shouting.c
#include <ctype.h>
#include <stdio.h>

// Reads up to the text of the case's output. Its members come in a fixed order, but
// an input may hold objects of its own, so only a key at the case's depth counts.
static int find_output(void) {
  static const char key[] = "output";
  int depth = 0;
  for (int c, last = 0; (c = getchar()) != EOF; last = c) {
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    if (c != '"') continue;
    const char *rest = depth == 2 && last == ',' ? key : NULL;
    while ((c = getchar()) != '"' && c != EOF) {
      rest = rest && *rest == c ? rest + 1 : NULL;
      if (c == '\\') getchar();
    }
    if (rest && !*rest) return getchar() == ':' && getchar() == '"';
  }
  return 0;
}

int main(void) {
  if (!find_output()) return 1;
  long capital = 0, small = 0;
  for (int c; (c = getchar()) != '"' && c != EOF;) {
    if (c != '\\') {
      capital += isupper(c) != 0;
      small += islower(c) != 0;
    } else if (getchar() == 'u') {
      for (int i = 0; i < 4; i++) getchar();
    }
  }
  printf("{\"passed\": %s, \"reason\": \"%ld of %ld letters are capitals\"}\n", capital > small ? "false" : "true", capital, capital + small);
  return 0;
}
