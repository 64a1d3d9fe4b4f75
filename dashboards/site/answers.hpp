#pragma once

#include <optional>

#include "dashboards/site/board.hpp"
#include "dashboards/terminal_lines.hpp"
#include "matrix/gate.hpp"

// The questions that people bring to the site. The pages and the feed give the same answers.
namespace gfxcheck::site {

struct Blocker {
  std::string place;
  std::string text;
  // Empty if no run shows it.
  std::string page;
};

// Can we ship?
struct Decision {
  std::string engine;
  std::string build;
  // Only a gate can say pass, since reports alone don't show what is missing.
  Verdict verdict = Verdict::untested;
  std::string summary;
  std::vector<Blocker> blockers;
  Lines caveats;
};

// What has changed since yesterday?
struct Change {
  enum class Kind { broke, no_verdict, slower, fixed };

  Kind kind = Kind::broke;
  const BoardRun* entry = nullptr;
  std::string detail;
};
std::string_view name_of(Change::Kind kind);

// Builds that fail alike in one set-up.
struct Fault {
  Square newest;
  size_t builds = 0;
  std::string workaround;
};

// Does my GPU work?
struct Target {
  std::string name;
  // For its page and its badge.
  std::string file_name;
  // Its products, and the devices that reports have named.
  Lines products;
  std::set<std::string> devices;
  // The newest build's worst result. The community's counts only if there is no other.
  std::optional<Square> latest;
  // The newest that passed: on Vulkan and on ROCm, of llama.cpp and built in, by runners and by the
  // community.
  std::vector<Square> right;
  std::vector<Fault> faults;
  BoardRuns entries;
};

struct Answers {
  std::string made;
  bool has_gate = false;
  std::vector<Decision> decisions;
  std::vector<Change> changes;
  // When a runner last reported.
  std::string last_run;
  bool ran_since_yesterday = false;
  // Every known gfx target, and whatever else has been reported.
  std::vector<Target> targets;
  // Those that the matrix ships for, and that have no run.
  std::set<std::string> unreported;
};

Answers answer(const Board& board, const std::optional<MatrixResult>& gate);

}  // namespace gfxcheck::site
