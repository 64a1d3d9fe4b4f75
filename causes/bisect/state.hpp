#pragma once

// bisect.json, which is written whole after every run:
//
//   format     1
//   search     a digest of the request, so that another search's steps are never taken for these
//   finished   whether it reached an answer
//   runs       how many checks it has made. Their reports are in runs/
//   builds     how many times it has compiled or fetched a candidate
//   target     the fault that is sought, once the bad end has shown it, and then `fallbacks`
//   stages     for "list", "releases" or "commits": each candidate that was tried, in order

#include "causes/bisect/bisection.hpp"

namespace gfxcheck::bisect {

// One case on one device, and how it fails.
struct Target {
  std::string case_id;
  std::string device;
  FaultPin fault;
  // In the bisection's folder. Empty for a case with no model.
  std::string golden;
  // For `slow`: which of the case's rates, and the tokens a second between good and bad.
  size_t rate = 0;
  double threshold = 0;
};

struct State {
  std::string search;
  bool finished = false;
  int runs = 0;
  int builds = 0;
  std::optional<Target> target;
  // What to seek if the good end fails `target` too.
  std::vector<Target> fallbacks;
  std::map<std::string, std::vector<TriedCandidate>> stages;

  // Refuses another search's unfinished state. After a finished one, it starts anew.
  static State load(const fs::path& folder, const std::string& search);
  void save(const fs::path& folder) const;
};

}  // namespace gfxcheck::bisect
