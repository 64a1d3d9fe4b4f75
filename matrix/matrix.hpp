#pragma once

#include <array>
#include <set>

#include "report/cell_record.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

// A matrix file, as docs/matrix.md describes it. Its paths are made absolute.
namespace gfxcheck {

inline constexpr const char* software_target = "software";

// What every axis's entries may carry.
struct AxisEntry {
  std::string name;
  Words devices;
  Environment variables;
  Words flags;
  Words labels;
  // Those that it is for. Empty for all.
  std::set<std::string> targets;
};

struct EngineEntry : AxisEntry {
  // As `check --engine` takes it. Empty for a release until that is pinned.
  std::string source;
  // Empty if nothing tells.
  Words backends;
  // OWNER/REPO, which file of it, and which release.
  std::string release;
  std::string asset;
  std::string tag;
  // Why no release could be pinned.
  std::string problem;
  // Why its release is not the newest, for the user to read.
  std::string notice;

  // What a bisection may search.
  struct History {
    std::string builds;
    std::string repository;
    std::string build_command;
    Words cmake_options;
  } history;
};

struct TargetEntry : AxisEntry {
  bool has_hardware = true;
  // Its cells run on an emulator, and the gate accepts that.
  bool is_emulated = false;
};

// A Vulkan driver's manifest, or a ROCm install.
struct RuntimeEntry : AxisEntry {
  // As written. Empty for the machine's own.
  std::string place;
  fs::path path;
  // What the one that loads must say that it is.
  std::string version;
};

struct ModelEntry : AxisEntry {
  // Empty for the canaries alone.
  std::string source;
  std::string golden;
  std::string reference;
  bool with_canaries = true;
};

// The names that a rule is for, on each axis. An empty set is for any.
struct Selector {
  std::set<std::string> engines;
  std::set<std::string> targets;
  std::set<std::string> drivers;
  std::set<std::string> rocms;
  std::set<std::string> models;
  // Its place in the file, as the start of a message.
  std::string place;

  bool selects(const CellNames& names) const;
};

struct Matrix {
  fs::path file;
  std::string suite;
  double timeout = 0;
  std::string policy;
  // 0 for no limit.
  double max_age_days = 0;
  // Weak evidence blocks the gate.
  bool needs_strong_evidence = false;

  std::vector<EngineEntry> engines;
  std::vector<TargetEntry> targets;
  std::vector<RuntimeEntry> drivers;
  std::vector<RuntimeEntry> rocms;
  std::vector<ModelEntry> models;

  std::vector<Selector> exclusions;
  std::vector<std::pair<Selector, Expectation>> expectations;
  // Each with its suite.
  std::vector<std::pair<Selector, std::string>> requirements;

  // {target} stands for a cell's target in these.
  Words gpu_labels;
  Words no_gpu_labels;
  Words slurm_options;
  Words slurm_gpu_options;

  static Matrix load(const fs::path& file);
  static Matrix parse(const std::string& text, const fs::path& file);

  // Refuses a name that it lacks.
  EngineEntry& engine_named(const std::string& name);
};

}  // namespace gfxcheck
