#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/scenario.hpp"
#include "report/json_output.hpp"
#include "support/files.hpp"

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

std::string_view name_of(Switch::Effect effect);

// What `gfxcheck locate` found, as locate.json holds it.
struct LocationRecord {
  DocumentHeader header;
  // The rest is empty if no case failed.
  std::string case_id;
  std::string device;
  int runs = 0;
  int failed_runs = 0;
  std::optional<SmallestSetup> smallest;
  std::vector<Switch> switches;
  Trace trace;
  Blame blame;
  std::optional<Reproduction> reproduction;
};

inline constexpr std::string_view location_file_name = "locate.json";

void describe(JsonFields& fields, LocationRecord& location);

std::string to_json(const LocationRecord& location);

}  // namespace gfxcheck
