// Parses each file of records.py's XML, queries it, edits it and writes it out again.
#include <cstdio>
#include <malloc.h>

#include "pugixml.hpp"

struct digest : pugi::xml_writer {
  size_t bytes = 0;
  void write(const void *, size_t size) override { bytes += size; }
};

static const char *const queries[] = {
    "count(//tag[starts-with(., 'e') or contains(., 'ta')])",
    "sum(/records/record[place/@number mod 7 = 3]/@score)",
    "count(/records/record[string-length(normalize-space(note)) > 80][tag])",
    "count(//record[@score > 900]/tag[last()]/preceding-sibling::*)",
    "count(//name[translate(substring(., 1, 2), 'aeiou', '.....') = '..'] | //place[@number < 9])",
};

int main(int argc, char **argv) {
  mallopt(M_TRIM_THRESHOLD, 1 << 30); // time the library, not page faults
  for (int i = 1; i < argc; i++) {
    pugi::xml_document document;
    if (!document.load_file(argv[i], pugi::parse_full))
      return 1;
    for (const char *query : queries)
      std::printf("%.2f ", pugi::xpath_query(query).evaluate_number(document));
    for (pugi::xml_node record : document.child("records").children("record")) {
      record.append_attribute("odd") = record.attribute("id").as_int() % 2 == 1;
      record.append_copy(record.child("place"));
      record.remove_child("tag");
    }
    digest saved;
    document.save(saved);
    std::printf("%zu\n", saved.bytes);
  }
}
