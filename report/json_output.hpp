#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "report/finding.hpp"

namespace gfxcheck {

// JSON that we write. Its fields keep their order.
using Json = nlohmann::ordered_json;

class JsonFields;

std::string program_version();

// The fields that start the JSON of every command that gives a verdict.
struct DocumentHeader {
  std::string command;
  Verdict verdict = Verdict::untested;
  std::vector<std::string> faults;
  std::vector<std::string> warnings;
  std::string gfxcheck_version = program_version();

  static DocumentHeader of(std::string command, Verdict verdict, const Findings& findings);
};

void describe(JsonFields& fields, DocumentHeader& header);
// For a document that only explains a verdict: no field has to be there.
void describe_loosely(JsonFields& fields, DocumentHeader& header);
void describe(JsonFields& fields, Finding& finding);
// A list of classes, such as "faults".
void describe_classes(JsonFields& fields, std::string_view key, std::vector<std::string>& classes);
bool is_class_name(const std::string& name);

// A document that so far has only its header.
Json judgement_json(std::string_view command, Verdict verdict, const Findings& findings);
Json findings_json(const Findings& findings);

// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& document);

}  // namespace gfxcheck
