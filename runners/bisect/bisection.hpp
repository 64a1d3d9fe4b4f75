#pragma once

#include "runners/bisect/search.hpp"
#include "validation/check_setup.hpp"
#include "validation/fault_pin.hpp"
#include "validation/json_output.hpp"

namespace gfxcheck {

struct BisectRequest {
  // One of these lists, from the oldest to the newest.
  std::vector<std::string> builds;
  std::vector<std::string> drivers;
  std::vector<std::string> rocms;
  // Or either or both of these, with the two ends.
  std::string releases;
  std::string repository;
  std::string good;
  std::string bad;

  std::string asset;
  std::string build_command;
  std::vector<std::string> cmake_options;
  std::string build_folder = "build";

  std::string fault;
  bool finds_fix = false;
  double confidence = 0.95;
};

// A candidate, and what its runs showed.
struct Witness {
  // As the user named it, or a tag, or a commit's id.
  std::string name;
  std::string subject;
  bisect::Tally tally;
  // What its last failure said, or why it was skipped, or its speed.
  std::string detail;
  // The folder of that run.
  std::string report;
};

struct Bisection {
  bool finds_fix = false;
  std::string case_id;
  FaultPin fault;
  // The nearest one before the change that was run.
  Witness before;
  // One, unless skips hide which of them it is.
  std::vector<Witness> suspects;
  double confidence = 0;
  // All that were tried, in order.
  std::vector<Witness> tried;
  // How many times a candidate was made ready, by compiling or fetching it.
  int builds = 0;
  fs::path folder;
};

// Where a bisection keeps its state unless it is told: a folder of `parent`, named after the request.
fs::path usual_bisection_folder(const fs::path& parent, const BisectRequest& request,
                                const CheckRequest& check);

// Goes on from what `folder` holds, if that is the same search and it did not end.
Bisection run_bisection(const BisectRequest& request, const CheckRequest& check, const fs::path& folder,
                        Progress& progress);

Json witness_json(const Witness& witness);
std::string to_json(const Bisection& bisection);

}  // namespace gfxcheck
