// Puts the page together. All text from the profile is in its data, and none in its markup.
#include "report.h"

// The file's contents, and then a NUL.
#define EMBED(name, path)                                                                          \
  __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");          \
  extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_markup, "lib/inspect/report/page.html");
EMBED(page_style, "lib/inspect/report/page.css");
EMBED(common_script, "lib/inspect/report/common.js");
EMBED(lists_script, "lib/inspect/report/lists.js");
EMBED(source_script, "lib/inspect/report/source.js");
EMBED(layout_script, "lib/inspect/report/layout.js");
EMBED(graph_script, "lib/inspect/report/graph.js");
EMBED(page_script, "lib/inspect/report/page.js");

static bool is_page(const void *data, size_t size) {
  enum { HEAD_SIZE = 512 };
  static const char title[] = "<title>sprof report</title>";
  size_t head = size < HEAD_SIZE ? size : HEAD_SIZE, start = strcspn(page_markup, "\r\n");
  return size > start && !memcmp(data, page_markup, start) &&
         memmem(data, head, title, strlen(title));
}

const struct sprof_output_kind sprof_page_kind = {"a page that 'sprof report' wrote", is_page};

static void append(struct sprof_buffer *out, const char *text) {
  sprof_write_bytes(out, text, strlen(text));
}

// Only "<" can end a script element or change how it is read, and JSON has it only in strings.
static int append_data(const char *json, size_t size, void *out) {
  for (const char *angle; (angle = memchr(json, '<', size)); json = angle + 1) {
    sprof_write_bytes(out, json, (size_t)(angle - json));
    append(out, "\\u003c");
    size -= (size_t)(angle - json) + 1;
  }
  sprof_write_bytes(out, json, size);
  return 0;
}

struct sprof_error *sprof_report_write(struct sprof_report *report, struct sprof_buffer *out) {
  json_auto_t *data = NULL;
  SPROF_TRY(sprof_report_contents(report, &data));
  append(out, page_markup);
  append(out, "<style>\n");
  append(out, page_style);
  append(out, "</style>\n<script id=\"data\" type=\"application/json\">\n");
  if (json_dump_callback(data, append_data, out, JSON_COMPACT))
    return sprof_error_create("%s: cannot encode the report", report->title);
  append(out, "\n</script>\n<script>\n");
  append(out, common_script);
  append(out, lists_script);
  append(out, source_script);
  append(out, layout_script);
  append(out, graph_script);
  append(out, page_script);
  append(out, "</script>\n");
  return NULL;
}
