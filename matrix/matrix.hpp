#pragma once

#include <array>
#include <set>

#include "report/cell_record.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

// A matrix file, as docs/matrix.md describes it. Its paths are made absolute.
namespace gfxcheck {

// The targets that are no GPU: a software Vulkan driver, and the CPU.
inline constexpr const char* software_target = "software";
inline constexpr const char* cpu_target = "cpu";

inline bool is_gpu_target(const std::string& name) {
  return name != software_target && name != cpu_target;
}

// What every axis's entries may carry.
struct AxisEntry {
  std::string name;
  Words devices;
  Environment variables;
  Words flags;
  Words labels;
  // Those that it is for. Empty for all.
  std::set<std::string> targets;
  // As it is written.
  Words wrapper;

  bool is_for(const std::string& target) const { return targets.empty() || targets.contains(target); }
};

// The build that an engine has for one target.
struct TargetBuild {
  // As `check --engine` takes it. Empty if there is none, or it has not been looked for yet.
  std::string source;
  // Why there is none.
  std::string problem;
  // If the build is one of a release's or a folder's archives: its file's name, and the glob that found it.
  std::string archive;
  std::string glob;
};

struct EngineEntry : AxisEntry {
  // As `check --engine` takes it. Empty if the engine is a release or a folder of archives.
  std::string source;
  // Empty if nothing tells.
  Words backends;
  // OWNER/REPO, and which of its releases.
  std::string release;
  std::string tag;
  // If this is set, the archives come from here and not from a release.
  fs::path archive_folder;
  // The glob for its archives. It may have {family} and {target} in it.
  std::string asset;

  // These three are set by find_archives().
  std::map<std::string, TargetBuild> archives;
  // Why no release could be pinned, or the folder could not be used.
  std::optional<Error> problem;
  // What the user should know about the choice, as sentences.
  Words notices;

  bool has_archives() const { return source.empty(); }
  bool has_archive_for_each_family() const {
    return contains(asset, "{family}") || contains(asset, "{target}");
  }
  TargetBuild build_for(const std::string& target) const;
  // The operating system that its `asset` names, as `os.name` would. Empty if it names none.
  std::string system() const;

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
  // What {family} may stand for, the likeliest first.
  Words families;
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
  // The globs of the cases that cells run. Empty for the whole suite.
  Words only;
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

  // The names of the engines that one of the globs matches, or of all if there are no globs. Refuses a glob
  // that matches none.
  std::set<std::string> engines_matching(const Words& globs) const;
};

}  // namespace gfxcheck
