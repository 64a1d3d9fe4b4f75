#pragma once

#include <functional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "support/text.hpp"

namespace gfxcheck {

// JSON from outside the program. Its objects are sorted maps, so one with many keys is still read quickly.
using ParsedJson = nlohmann::json;

enum class JsonComments { refused, allowed };

// Refuses text that is not JSON. The message calls the text `name`.
ParsedJson parse_json(std::string_view text, const std::string& name,
                      JsonComments comments = JsonComments::refused);

// The value at a JSON pointer such as "/data/0/id", or null.
const ParsedJson& json_at(const ParsedJson& document, const std::string& pointer);
// These give an empty answer if the value is missing or of another type.
std::string text_at(const ParsedJson& document, const std::string& pointer);
Words texts_at(const ParsedJson& document, const std::string& pointer);

struct JsonLimits {
  size_t depth = 0;
  // The most entries that one list or object may have.
  size_t members = 0;
};

struct JsonPlace {
  // The keys and list indices that lead to a value.
  Words path;
  // A position in the text, on the line where the value's key or the list's item begins.
  size_t offset = 0;
  // The object has had this key before. A parser keeps only one of the two values.
  bool is_repeated = false;
};

// Tells `on_value` the place of each value inside `text`, which parse_json has accepted. Refuses text that is
// past the limits.
void walk_json(const std::string& text, const std::string& name, JsonLimits limits,
               const std::function<void(const JsonPlace&)>& on_value);

}  // namespace gfxcheck
