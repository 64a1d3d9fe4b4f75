#include "diagnosis/logs/signatures.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <re2/set.h>

#include "embedded/signatures_json.hpp"
#include "support/error.hpp"

namespace gfxcheck {
namespace {

using Role = Signature::Role;

class PatternSet {
public:
  PatternSet() : set_(options(), RE2::UNANCHORED) {
    for (size_t index = 0; index < log_signatures().size(); ++index) {
      const Signature& signature = log_signatures()[index];
      add(signature.pattern, {index, PatternField::pattern});
      add(signature.after, {index, PatternField::after});
      add(signature.unless, {index, PatternField::unless});
    }
    if (!set_.Compile()) {
      throw trouble("the log signatures are too large to compile. Report this.");
    }
  }

  std::vector<PatternMatch> match(std::string_view line) const {
    std::vector<int> hits;
    // Asking only whether there is a match is faster, and most lines have none.
    if (!set_.Match(line, nullptr) || !set_.Match(line, &hits)) {
      return {};
    }
    std::ranges::sort(hits);
    std::vector<PatternMatch> matches;
    std::ranges::transform(hits, std::back_inserter(matches), [&](int hit) { return meanings_[hit]; });
    return matches;
  }

private:
  static RE2::Options options() {
    RE2::Options options(RE2::Latin1);
    options.set_max_mem(int64_t{32} << 20U);
    return options;
  }

  void add(const std::string& pattern, PatternMatch meaning) {
    if (std::string error; !pattern.empty()) {
      if (set_.Add(pattern, &error) < 0) {
        throw trouble("a log signature is malformed: {}. Report this.", error);
      }
      meanings_.push_back(meaning);
    }
  }

  RE2::Set set_;
  std::vector<PatternMatch> meanings_;
};

}  // namespace

const std::vector<Signature>& log_signatures() {
  static const std::vector<Signature> signatures = [] {
    const std::map<std::string, Role> roles{{"warning", Role::warning},
                                            {"survivable", Role::survivable},
                                            {"cause", Role::cause},
                                            {"symptom", Role::symptom},
                                            {"ending", Role::ending}};
    std::vector<Signature> read;
    for (const auto& entry :
         nlohmann::json::parse(embedded::signatures_json, nullptr, true, /*ignore_comments=*/true)) {
      read.push_back({entry.at("class"), roles.at(entry.value("role", "cause")), entry.at("pattern"),
                      entry.value("after", ""), entry.value("unless", ""), entry.at("cause"),
                      entry.at("remedy"), entry.at("examples")});
    }
    return read;
  }();
  return signatures;
}

std::vector<PatternMatch> match_signatures(std::string_view line) {
  static const PatternSet patterns;
  return patterns.match(line);
}

size_t match_position(size_t signature, std::string_view line) {
  re2::StringPiece match;
  const RE2 pattern(log_signatures().at(signature).pattern, RE2::Latin1);
  return pattern.Match(line, 0, line.size(), RE2::UNANCHORED, &match, 1) ? match.data() - line.data() : 0;
}

}  // namespace gfxcheck
