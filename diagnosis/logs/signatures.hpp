#pragma once

#include <string>
#include <vector>

namespace gfxcheck {

// An entry of signatures.json, which describes the fields.
struct Signature {
  enum class Role { warning, survivable, cause, symptom, ending };

  std::string kind;
  Role role = Role::cause;
  std::string pattern;
  std::string after;
  std::string unless;
  std::string cause;
  std::string remedy;
  std::vector<std::string> examples;
};

const std::vector<Signature>& log_signatures();

enum class PatternField { pattern, after, unless };

struct PatternMatch {
  size_t signature = 0;
  PatternField field = PatternField::pattern;

  auto operator<=>(const PatternMatch&) const = default;
};

// Every pattern that a line matches, in the order of the signatures, from one pass over it.
std::vector<PatternMatch> match_signatures(std::string_view line);

// Where in the line a signature's pattern matches.
size_t match_position(size_t signature, std::string_view line);

}  // namespace gfxcheck
