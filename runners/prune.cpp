#include "runners/prune.hpp"

#include <algorithm>

#include "matrix/inputs.hpp"
#include "matrix/retention.hpp"
#include "report/report_folder.hpp"
#include "runners/cell_folder.hpp"
#include "support/interrupt.hpp"

namespace gfxcheck {
namespace {

// How many of the paths are `folder`, or lie in it.
size_t count_inside(const std::set<fs::path>& paths, const fs::path& folder) {
  size_t count = 0;
  for (auto path = paths.lower_bound(folder); path != paths.end() && starts_with_folder(*path, folder);
       ++path) {
    ++count;
  }
  return count;
}

uint64_t bytes_in(const fs::path& path) {
  std::error_code gone;
  if (!fs::is_directory(path, gone)) {
    return fs::file_size(path);
  }
  uint64_t bytes = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, gone)) {
    bytes += !entry.is_symlink(gone) && entry.is_regular_file(gone) ? entry.file_size() : 0;
  }
  return bytes;
}

// Decides what each run's removal would take with it.
class RunPlaces {
public:
  RunPlaces(const Words& places, const ReportFiles& found, const ReportSet& reports) {
    for (const std::string& place : places) {
      places_.insert(fs::canonical(place));
    }
    link_targets_.insert(found.link_targets.begin(), found.link_targets.end());
    for (const RunSummary& run : reports.runs) {
      reports_.insert(real_paths_[run.path] = fs::weakly_canonical(run.path));
    }
    for (const UnreadableFile& file : reports.unreadable) {
      reports_.insert(fs::weakly_canonical(file.path));
    }
  }

  fs::path path_of(const RunSummary& run) const {
    const fs::path& file = real_paths_.at(run.path);
    const fs::path folder = file.parent_path();
    const bool has_own_folder = file.filename() == report_file_name && is_run_folder(folder, run.cell_id()) &&
                                count_inside(reports_, folder) == 1 && count_inside(places_, folder) == 0;
    return has_own_folder ? folder : file;
  }

  // A link that led nowhere would block the gate. And what a link leads to may be someone else's.
  bool is_protected(const RunSummary& run) const {
    const fs::path path = path_of(run);
    return count_inside(link_targets_, path) != 0 ||
           std::ranges::none_of(places_,
                                [&](const fs::path& place) { return starts_with_folder(path, place); });
  }

  std::set<fs::path> protected_paths() const {
    std::set<fs::path> paths = places_;
    paths.insert(link_targets_.begin(), link_targets_.end());
    return paths;
  }

private:
  std::set<fs::path> places_;
  std::set<fs::path> link_targets_;
  std::set<fs::path> reports_;
  std::map<std::string, fs::path> real_paths_;
};

std::optional<CellRecord> record_if_found(const Cell& cell, std::span<const RunSummary* const> runs,
                                          Inputs& inputs) {
  try {
    return inputs.record_for(cell, runs);
  } catch (const Error& error) {
    message_unless_interrupted(error);
    return std::nullopt;
  }
}

void remove_at_once(const fs::path& path) {
  if (!fs::is_directory(path)) {
    fs::remove(path);
    return;
  }
  const fs::path renamed = fs::path(path).concat(pruned_suffix);
  fs::rename(path, renamed);
  fs::remove_all(renamed);
}

// A cell's folder, and then the night's.
void remove_emptied_folders(const fs::path& run, const std::set<fs::path>& protected_paths) {
  for (const fs::path& folder : {run.parent_path(), run.parent_path().parent_path()}) {
    if (count_inside(protected_paths, folder) != 0 || !is_abandoned(folder)) {
      return;
    }
    remove_at_once(folder);
  }
}

}  // namespace

PrunePlan plan_prune(const std::vector<Cell>& cells, const Words& places, size_t latest) {
  const ReportFiles found = find_reports(places);
  const ReportSet reports = read_reports(found);
  const RunPlaces run_places(places, found, reports);
  PrunePlan plan{.unreadable = reports.unreadable_messages(),
                 .protected_paths = run_places.protected_paths()};
  plan.half_removed = found.half_removed;
  auto by_cell = reports.by_cell();
  Inputs inputs;
  for (const Cell& cell : cells) {
    const std::vector<const RunSummary*>& runs = by_cell[cell.names.id];
    std::set<std::string> protected_reports;
    for (const RunSummary* run : runs) {
      if (run_places.is_protected(*run)) {
        protected_reports.insert(run->path);
      }
    }
    const auto removable =
        removable_runs(cell, record_if_found(cell, runs, inputs), runs, latest, protected_reports);
    for (const RunSummary* run : removable) {
      const fs::path path = run_places.path_of(*run);
      plan.runs.push_back({cell.names.id, path, bytes_in(path)});
    }
    plan.kept += runs.size() - removable.size();
  }
  plan.others = reports.runs.size() - plan.kept - plan.runs.size();
  return plan;
}

void carry_out(const PrunePlan& plan) {
  for (const fs::path& folder : plan.half_removed) {
    fs::remove_all(folder);
  }
  for (const PrunedRun& run : plan.runs) {
    throw_if_interrupted();
    const bool is_folder = fs::is_directory(run.path);
    remove_at_once(run.path);
    if (is_folder) {
      remove_emptied_folders(run.path, plan.protected_paths);
    }
  }
}

}  // namespace gfxcheck
