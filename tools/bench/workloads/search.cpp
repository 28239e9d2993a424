// Filters, splits and rewrites the lines of each file, with patterns that are compiled anew for it.
#include <cstdio>
#include <fstream>
#include <string>

#include "re2/re2.h"

static size_t search(const char *path) {
  const RE2 keyword(R"((?i)\b(error|return|window|value)s?\b)");
  const RE2 call(R"((\w+)\(([^()]*)\))");
  const RE2 assignment(R"(^\s*(.*?)\s*=\s*(.*?);?$)");
  const RE2 number(R"(0x[[:xdigit:]]+|\d+(?:\.\d+)?)");
  std::ifstream file(path);
  size_t found = 0;
  for (std::string line, left, right; std::getline(file, line);) {
    found += RE2::PartialMatch(line, keyword);
    for (re2::StringPiece rest(line); RE2::FindAndConsume(&rest, call, &left, &right);)
      found += left.size() + right.size();
    if (RE2::FullMatch(line, assignment, &left, &right))
      found += right.size();
    found += RE2::GlobalReplace(&line, number, "<\\0>");
  }
  return found;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    std::printf("%zu\n", search(argv[i]));
}
