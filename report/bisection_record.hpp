#pragma once

#include <string>
#include <vector>

#include "report/json_output.hpp"
#include "support/files.hpp"

namespace gfxcheck {

// How the runs of one candidate ended.
struct Tally {
  int passes = 0;
  int failures = 0;
  bool skipped = false;
};

// A candidate, and what its runs showed.
struct TriedCandidate {
  // The user's name for it, a tag, or a commit's id.
  std::string name;
  // The first line of a commit's message.
  std::string subject;
  Tally tally;
  // What its last failure said, or why it was skipped, or its speed.
  std::string detail;
  // The folder of that run.
  std::string report;
};

// What `gfxcheck bisect` found, as result.json holds it.
struct BisectionRecord {
  bool finds_fix = false;
  std::string case_id;
  // The class of the fault that was sought.
  std::string fault_class;
  // The nearest candidate before the change that was run. Its JSON has only the name.
  TriedCandidate before;
  // There is one suspect, unless skipped candidates hide which of them made the change.
  std::vector<TriedCandidate> suspects;
  double confidence = 0;
  // All the candidates that were tried, in order.
  std::vector<TriedCandidate> tried;
  // How many times a candidate was compiled or fetched.
  int builds = 0;
  fs::path folder;
};

// The files of a bisection's folder. The reports of its steps are under `bisection_runs_folder`.
inline constexpr std::string_view bisection_state_file = "bisect.json";
inline constexpr std::string_view bisection_result_file = "result.json";
inline constexpr std::string_view bisection_runs_folder = "runs";
inline constexpr std::string_view bisection_source_folder = "source";

void describe(JsonFields& fields, TriedCandidate& candidate);
void describe(JsonFields& fields, BisectionRecord& bisection);

Json tried_json(const TriedCandidate& candidate);
std::string to_json(const BisectionRecord& bisection);

}  // namespace gfxcheck
