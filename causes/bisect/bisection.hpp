#pragma once

#include "causes/bisect/search.hpp"
#include "causes/fault_pin.hpp"
#include "validation/check_setup.hpp"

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

struct Bisection : BisectionRecord {
  FaultPin fault;
};

// Where a bisection keeps its state unless it is told: a folder of `parent`, named after the request.
fs::path usual_bisection_folder(const fs::path& parent, const BisectRequest& request,
                                const CheckRequest& check);

// Goes on from what `folder` holds, if that is the same search and it did not end.
Bisection run_bisection(const BisectRequest& request, const CheckRequest& check, const fs::path& folder,
                        Progress& progress);

}  // namespace gfxcheck
