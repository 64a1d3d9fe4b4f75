#include "runners/github.hpp"

#include <algorithm>

#include "report/json_values.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gfxcheck {

Words runner_labels(const Cell& cell) {
  Words given = cell.needs_gpu() ? cell.matrix->gpu_labels : cell.matrix->no_gpu_labels;
  std::ranges::copy(cell.is_audit() ? Words() : cell.merged().labels, std::back_inserter(given));
  Words labels;
  for (const std::string& each : given) {
    if (std::string label = replace_all(each, "{target}", cell.target->name);
        std::ranges::count(labels, label) == 0) {
      labels.push_back(std::move(label));
    }
  }
  return labels;
}

Json github_jobs(const std::vector<Cell>& cells) {
  std::map<std::pair<std::string, Words>, Words> groups;
  for (const Cell& cell : cells) {
    groups[{cell.is_audit() ? "audit" : cell.target->name, runner_labels(cell)}].push_back(cell.names.id);
  }
  Json jobs = Json::array();
  std::map<std::string, int> seen;
  for (const auto& [group, ids] : groups) {
    const int number = ++seen[group.first];
    jobs.push_back({{"name", number == 1 ? group.first : fmt::format("{}-{}", group.first, number)},
                    {"labels", group.second},
                    {"cells", join(ids, ",")}});
  }
  return {{"include", jobs}};
}

std::string github_outputs(const Matrix& matrix, const std::vector<Cell>& cells) {
  constexpr size_t most_jobs = 256;
  const Json jobs = github_jobs(cells);
  if (jobs["include"].size() > most_jobs) {
    throw bad_input("that is {} jobs, and GitHub allows {}. Plan a part of them with --cell.",
                    jobs["include"].size(), most_jobs);
  }
  Json pins = Json::object();
  for (const EngineEntry& engine : matrix.engines) {
    if (!engine.tag.empty()) {
      pins[engine.name] = engine.tag;
    }
  }
  // Each is one line, since JSON escapes line breaks.
  return fmt::format("matrix={}\ncount={}\npins={}\n", jobs.dump(), jobs["include"].size(), pins.dump());
}

}  // namespace gfxcheck
