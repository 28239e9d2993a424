// Reads files of JSON records with JsonCpp, groups them by their tags, and writes the groups.
#include <fstream>
#include <iostream>
#include <json/json.h>

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    Json::Value records, groups;
    std::ifstream(argv[i]) >> records;
    for (const Json::Value &record : records)
      for (const Json::Value &tag : record["tags"])
        groups[tag.asString().substr(0, 2)].append(record["place"]);
    std::cout << Json::writeString(Json::StreamWriterBuilder(), groups);
  }
}
