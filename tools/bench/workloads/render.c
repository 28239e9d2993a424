// Converts each Markdown file to HTML and to wrapped Markdown, as many times as argv[1] says.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmark.h"

static void finish(char *text, int print) {
  if (print)
    fputs(text, stdout);
  free(text);
}

int main(int argc, char **argv) {
  mallopt(M_TRIM_THRESHOLD, 1 << 30); // time the library, not page faults
  for (int left = atoi(argv[1]); left--;)
    for (int i = 2; i < argc; i++) {
      FILE *file = fopen(argv[i], "rb");
      if (!file)
        return 1;
      cmark_node *document = cmark_parse_file(file, CMARK_OPT_SMART | CMARK_OPT_VALIDATE_UTF8);
      fclose(file);
      finish(cmark_render_html(document, CMARK_OPT_DEFAULT), !left);
      finish(cmark_render_commonmark(document, CMARK_OPT_DEFAULT, 72), !left);
      cmark_node_free(document);
    }
}
