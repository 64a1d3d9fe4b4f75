#include "report/report_set.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "report/report_folder.hpp"
#include "report/report_json.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/parallel.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

class ReportFinder {
public:
  // `is_hidden` says that the folder is, or lies in, one whose name starts with a dot.
  void search(const fs::path& folder, bool is_hidden) {
    throw_if_interrupted();
    std::error_code error;
    const fs::directory_iterator entries(folder, error);
    // A run that is going on removes the folder of an earlier one that did not end.
    if (error == std::errc::no_such_file_or_directory) {
      return;
    }
    if (error) {
      throw trouble("cannot search {}: {}. Check its permissions.", folder.string(), error.message());
    }
    std::vector<fs::path> inner;
    bool is_bisection = false;
    for (const fs::directory_entry& entry : entries) {
      is_bisection = is_bisection || entry.path().filename() == bisection_state_file;
      if (entry.is_symlink(error)) {
        links_.emplace_back(entry.path(), is_hidden);
      } else if (entry.is_directory(error)) {
        inner.push_back(entry.path());
      } else {
        consider_file(entry.path(), is_hidden);
      }
    }
    if (is_bisection) {
      found_.bisections.push_back(folder);
    }
    for (const fs::path& each : inner) {
      const std::string name = each.filename().string();
      if (name.ends_with(pruned_suffix)) {
        found_.half_removed.push_back(each);
      } else if (name != ".git" &&
                 (!is_bisection || (name != bisection_runs_folder && name != bisection_source_folder))) {
        search(each, is_hidden || name.starts_with('.'));
      } else if (name == bisection_runs_folder) {
        search_beside_steps(each);
      }
    }
  }

  void add_place(const fs::path& place) {
    if (!fs::exists(place)) {
      throw bad_input("{} does not exist. Give reports, or folders that hold them.", place.string());
    }
    if (fs::is_directory(place)) {
      searched_.insert(fs::canonical(place));
      search(fs::proximate(place), false);
    } else {
      found_.files.push_back(fs::proximate(place));
    }
  }

  ReportFiles finish() && {
    while (!links_.empty()) {
      std::ranges::sort(links_);
      for (const auto& [link, is_hidden] : std::exchange(links_, {})) {
        follow(link, is_hidden);
      }
    }
    std::vector<fs::path>& files = found_.files;
    std::ranges::sort(files, {}, [](const fs::path& file) -> const auto& { return file.native(); });
    files.erase(std::unique(files.begin(), files.end()), files.end());
    return std::move(found_);
  }

private:
  // Other programs keep their own JSON in hidden places, so there only a report's usual name counts.
  void consider_file(const fs::path& file, bool is_hidden) {
    const std::string name = file.filename().string();
    const bool may_be_report =
        name == report_file_name || (!is_hidden && !name.starts_with('.') && name != bisection_state_file &&
                                     lower_case(name).ends_with(".json"));
    if (std::error_code gone; may_be_report && fs::is_regular_file(file, gone)) {
      found_.files.push_back(file);
    }
  }

  // A bisection's steps are in numbered folders. Anything else there is someone else's.
  void search_beside_steps(const fs::path& runs) {
    for (const fs::path& entry : list_folder(runs)) {
      if (entry.filename().string().find_first_not_of("0123456789") == std::string::npos) {
        continue;
      }
      if (fs::is_directory(entry)) {
        search(entry, false);
      } else {
        consider_file(entry, false);
      }
    }
  }

  // A link into what has been searched adds nothing, and may be a loop.
  void follow(const fs::path& link, bool is_hidden) {
    const bool has_hidden_name = link.filename().string().starts_with('.');
    std::error_code broken;
    const fs::path target = fs::canonical(link, broken);
    if (broken) {
      if (!is_hidden && !has_hidden_name && (!link.has_extension() || link.extension() == ".json")) {
        found_.broken_links.push_back(link);
      }
      return;
    }
    found_.link_targets.push_back(target);
    if (!fs::is_directory(target)) {
      if (!was_searched(target) || target.extension() != ".json") {
        consider_file(link, is_hidden);
      }
    } else if (!was_searched(target)) {
      searched_.insert(target);
      search(link, is_hidden || has_hidden_name);
    }
  }

  bool was_searched(fs::path path) const {
    while (!searched_.contains(path) && path.has_relative_path()) {
      path = path.parent_path();
    }
    return searched_.contains(path);
  }

  ReportFiles found_;
  std::set<fs::path> searched_;
  std::vector<std::pair<fs::path, bool>> links_;
};

// Matrix files and policies may have comments, and may lie among reports.
bool is_configuration(const fs::path& file) {
  try {
    return file.filename() != report_file_name &&
           !parse_json(read_text(file, largest_report), "", JsonComments::allowed).contains("verdict");
  } catch (const Error& error) {
    message_unless_interrupted(error);
    return false;
  }
}

}  // namespace

ReportFiles find_reports(const Words& places) {
  ReportFinder finder;
  for (const std::string& place : places) {
    finder.add_place(place);
  }
  return std::move(finder).finish();
}

Words ReportSet::unreadable_messages() const {
  Words messages;
  std::ranges::transform(unreadable, std::back_inserter(messages), &UnreadableFile::message);
  return messages;
}

std::map<std::string, std::vector<const RunSummary*>> ReportSet::by_cell() const {
  std::map<std::string, std::vector<const RunSummary*>> cells;
  for (const RunSummary& run : runs) {
    cells[run.cell_id()].push_back(&run);
  }
  return cells;
}

void ReportSet::sort() {
  std::vector<RunSummary*> in_order;
  std::ranges::transform(runs, std::back_inserter(in_order), [](RunSummary& run) { return &run; });
  std::ranges::sort(in_order, {}, [](const RunSummary* run) { return std::tie(run->started, run->path); });
  std::vector<RunSummary> sorted;
  std::ranges::transform(in_order, std::back_inserter(sorted),
                         [](RunSummary* run) { return std::move(*run); });
  runs = std::move(sorted);
}

std::vector<UnreadableFile> unreadable_among(const ReportFiles& found, const Words& problems) {
  std::vector<UnreadableFile> unreadable;
  for (size_t index = 0; index < found.files.size(); ++index) {
    if (const fs::path& file = found.files[index];
        !problems[index].empty() && fs::exists(file) && !is_configuration(file)) {
      unreadable.push_back({file, problems[index]});
    }
  }
  for (const fs::path& link : found.broken_links) {
    unreadable.push_back(
        {link, fmt::format("{} is a link that leads nowhere. Restore what it led to, or remove it.",
                           link.string())});
  }
  return unreadable;
}

ReportSet read_reports(const ReportFiles& found) {
  const std::vector<fs::path>& files = found.files;
  std::vector<std::optional<RunSummary>> runs(files.size());
  Words problems(files.size());
  parallel_for(files.size(), [&](size_t index) {
    try {
      if (const std::optional<Report> report = load_report(files[index])) {
        runs[index] = summarise(*report, files[index].string());
      }
    } catch (const Error& error) {
      problems[index] = message_unless_interrupted(error);
    }
  });
  ReportSet set{.unreadable = unreadable_among(found, problems)};
  for (std::optional<RunSummary>& run : runs) {
    if (run) {
      set.runs.push_back(std::move(*run));
    }
  }
  set.sort();
  return set;
}

}  // namespace gfxcheck
