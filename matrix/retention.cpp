#include "matrix/retention.hpp"

#include <algorithm>
#include <ranges>

#include <nlohmann/json.hpp>

#include "host/packages.hpp"
#include "matrix/history.hpp"
#include "matrix/matrix_json.hpp"

namespace gfxcheck {
namespace {

using RunList = std::vector<const RunSummary*>;
using RunSet = std::set<const RunSummary*>;

// A gate looks only at the runs with the bytes and settings that it asks about.
using Candidate = std::pair<std::string, Facts>;

Candidate candidate_of(const CellRecord& record) {
  return {record.build_sha256, record.setup};
}

// All that a gate reads of a run, apart from its date. Of runs that are alike in this, only the newest can
// decide.
std::string gate_view_of(const RunSummary& run) {
  Json view{run.verdict(),
            run.judgement.gaps,
            run.is_audit,
            run.complete,
            run.partial,
            run.community,
            run.suite,
            run.device_kind,
            run.targets,
            run.weak_evidence,
            run.inherited_variables,
            run.installed_drivers,
            run.fact("driver"),
            run.fact("rocm"),
            is_from_the_future(run.started)};
  for (const JudgedCase& judged : run.cases()) {
    if (judged.status != Status::pass) {
      view.push_back({judged.id, judged.status, judged.classes, judged.blocks});
    }
  }
  return json_text(view);
}

RunList in_history(std::span<const RunSummary* const> runs) {
  RunList chosen;
  std::ranges::copy_if(runs, std::back_inserter(chosen),
                       [](const RunSummary* run) { return belongs_in_history(*run); });
  return chosen;
}

class Retention {
public:
  Retention(const Cell& cell, const std::optional<CellRecord>& wanted,
            std::span<const RunSummary* const> runs, std::set<std::string> reports_to_keep)
      : cell_(cell), wanted_(wanted), runs_(runs) {
    if (const RunList judged = in_history(runs); !judged.empty()) {
      const CellHistory history = history_of(judged);
      reports_to_keep.insert(history.landmarks.begin(), history.landmarks.end());
      always_kept_.insert(judged.back());
      keep_newest(
          [](const RunSummary& run) { return belongs_in_history(run) && run.verdict() == Verdict::pass; });
      keep_newest([](const RunSummary& run) {
        return belongs_in_history(run) && run.verdict() != Verdict::untested;
      });
    }
    for (const RunSummary* run : runs) {
      if (reports_to_keep.contains(run->path) || is_from_the_future(run->started)) {
        always_kept_.insert(run);
      }
    }
    keep_newest([&](const RunSummary& run) { return is_of_wanted_build(run); });
  }

  RunList kept_with(size_t latest) const {
    RunSet kept = always_kept_;
    for (const RunSummary* run : runs_ | std::views::reverse) {
      if (latest > 0 && !is_from_the_future(run->started)) {
        kept.insert(run);
        --latest;
      }
    }
    // Without its failure, a build's later pass would count.
    std::set<Candidate> candidates;
    for (const RunSummary* run : kept) {
      candidates.insert(candidate_of(*run->cell));
    }
    std::set<std::pair<Candidate, std::string>> views;
    for (const RunSummary* run : runs_ | std::views::reverse) {
      if (const Candidate candidate = candidate_of(*run->cell);
          candidates.contains(candidate) && views.emplace(candidate, gate_view_of(*run)).second) {
        kept.insert(run);
      }
    }
    RunList in_order;
    std::ranges::copy_if(runs_, std::back_inserter(in_order),
                         [&](const RunSummary* run) { return kept.contains(run); });
    return in_order;
  }

  // What the history and the gate say, apart from how many runs there are.
  Json answers_from(std::span<const RunSummary* const> runs) const {
    Json answers = Json::object();
    if (const RunList judged = in_history(runs); !judged.empty()) {
      answers = history_json(history_of(judged));
      answers.erase("runs");
    }
    if (wanted_) {
      const CellResult result = judge_for_gate(cell_, *wanted_, runs);
      answers["gate"] = {name_of(result.status), result.reasons, result.report};
    }
    return answers;
  }

private:
  template <class Test>
  void keep_newest(const Test& test) {
    const auto found =
        std::find_if(runs_.rbegin(), runs_.rend(), [&](const RunSummary* run) { return test(*run); });
    if (found != runs_.rend()) {
      always_kept_.insert(*found);
    }
  }

  // A build that can't be found just now is known by its tag or its place.
  bool is_of_wanted_build(const RunSummary& run) const {
    if (wanted_) {
      return candidate_of(*run.cell) == candidate_of(*wanted_);
    }
    const Facts& sources = run.sources();
    return (sources.contains("tag") && sources.at("tag") == cell_.engine->tag) ||
           (sources.contains("build") &&
            Source::parse(sources.at("build")).place == Source::parse(cell_.build().source).place);
  }

  const Cell& cell_;
  const std::optional<CellRecord>& wanted_;
  std::span<const RunSummary* const> runs_;
  RunSet always_kept_;
};

void order_for_removal(RunList& runs) {
  std::map<Candidate, size_t> last_place;
  for (size_t index = 0; index < runs.size(); ++index) {
    last_place[candidate_of(*runs[index]->cell)] = index;
  }
  std::map<const RunSummary*, std::pair<size_t, bool>> order;
  for (const RunSummary* run : runs) {
    order[run] = {last_place.at(candidate_of(*run->cell)), run->verdict() != Verdict::pass};
  }
  std::ranges::stable_sort(runs, {}, [&](const RunSummary* run) { return order.at(run); });
}

}  // namespace

std::vector<const RunSummary*> removable_runs(const Cell& cell, const std::optional<CellRecord>& wanted,
                                              std::span<const RunSummary* const> runs, size_t latest,
                                              const std::set<std::string>& protected_reports) {
  const Retention retention(cell, wanted, runs, protected_reports);
  const Json answers = retention.answers_from(runs);
  RunList kept = retention.kept_with(latest);
  // A flaky case or a slowdown shows only across several runs. So more are kept, until the answers are the
  // same.
  while (latest < runs.size() && retention.answers_from(kept) != answers) {
    latest += 1 + latest / 4;
    kept = retention.kept_with(latest);
  }
  const RunSet is_kept(kept.begin(), kept.end());
  RunList removable;
  std::ranges::copy_if(runs, std::back_inserter(removable),
                       [&](const RunSummary* run) { return !is_kept.contains(run); });
  order_for_removal(removable);
  return removable;
}

}  // namespace gfxcheck
