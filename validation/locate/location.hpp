#pragma once

#include "validation/check_setup.hpp"
#include "validation/fault_pin.hpp"

namespace gfxcheck {

// `context` tokens in micro-batches, and then batches of `batch`.
struct BatchShape {
  int context = 0;
  int batch = 1;
};

struct SmallestSetup {
  Settings settings;
  // Nothing if only the case's own scenario fails.
  std::optional<BatchShape> shape;
};

// A change of flags or variables that was tried on the failing case.
struct Switch {
  enum class Effect { cures, none, unknown };
  // As a user would type it.
  std::string change;
  Effect effect = Effect::unknown;
};

struct TensorFacts {
  std::string name;
  std::string type;
  std::vector<int64_t> shape;
};

struct WrongOperation {
  std::string operation;
  TensorFacts result;
  std::vector<TensorFacts> inputs;
  std::optional<int> layer;
  // If it is wrong only when the back end may fuse: all the operations that ran together.
  std::vector<std::string> fused;
  // What is wrong with it, as the end of a sentence.
  std::string how;
};

struct Trace {
  std::optional<WrongOperation> operation;
  // What the reader should know, or why no operation is named.
  std::string remark;
};

struct Blame {
  enum class Culprit { engine, driver, unknown };
  Culprit culprit = Culprit::unknown;
  std::vector<std::string> evidence;
  // For `unknown`: what the evidence suggests, and the experiment that would decide.
  std::string advice;
};

std::string_view name_of(Blame::Culprit culprit);

struct Reproduction {
  fs::path script;
  // What it gave when we ran it. Empty if the build lacks the tool.
  std::string result;
  bool shows_fault = false;
};

struct Location {
  Report check;
  // The rest is empty if no case failed.
  std::optional<CaseResult> failure;
  int runs = 0;
  int failed_runs = 0;
  std::optional<SmallestSetup> smallest;
  std::vector<Switch> switches;
  Trace trace;
  Blame blame;
  std::optional<Reproduction> reproduction;
};

struct LocateRequest {
  CheckRequest check;
  // To try the same build on, besides those that are installed.
  std::vector<std::string> other_drivers;
  std::vector<std::string> other_rocms;
  // Leave out the switches, the culprit and the reproduction, which may each compile the shaders again.
  bool brief = false;
};

inline constexpr std::string_view location_file_name = "locate.json";

// Leaves the check's report, the result and the reproduction in `out`.
Location locate(const LocateRequest& request, const fs::path& out, Progress& progress);

std::string to_json(const Location& location);

}  // namespace gfxcheck
