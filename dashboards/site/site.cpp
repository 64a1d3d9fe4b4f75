#include "dashboards/site/site.hpp"

#include <algorithm>
#include <mutex>

#include <re2/re2.h>

#include "dashboards/site/feed.hpp"
#include "dashboards/site/front_page.hpp"
#include "dashboards/site/run_page.hpp"
#include "dashboards/site/target_page.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace gfxcheck::site {
namespace {

void require_ours(const fs::path& folder) {
  const fs::path index = folder / "index.html";
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw bad_input("{} is not a folder. Give --out a folder for the site.", folder.string());
  }
  if (fs::exists(index) && !contains(read_file(index), generator_tag)) {
    throw bad_input("{} was not made by gfxcheck, and would be lost. Give --out another folder.",
                    index.string());
  }
}

void remove_others(const fs::path& folder, const std::set<std::string>& kept) {
  static const RE2 ours(
      R"(runs/[0-9a-f]{24}\.html|(targets|badges)/(gfx[a-z0-9.-]+|software|other-[0-9a-f]{24})\.(html|svg))");
  for (const std::string part : {"runs/", "targets/", "badges/"}) {
    for (const fs::path& file : list_folder(folder / part)) {
      if (const std::string name = part + file.filename().string();
          !kept.contains(name) && RE2::FullMatch(name, ours)) {
        fs::remove(file);
      }
    }
  }
}

}  // namespace

void Site::add(const ReportFile& file, std::vector<DeviceRun> device_runs) {
  device_runs_[file.id] = std::move(device_runs);
  if (gate_ && file.summary.cell && !file.summary.community) {
    (for_gate_[file.id] = file.summary).path = page_of_run(file.id);
  }
}

Files Site::overview(const std::vector<UnreadableFile>& unreadable) const {
  std::vector<const DeviceRun*> all;
  for (const auto& [id, device_runs] : device_runs_) {
    std::ranges::transform(device_runs, std::back_inserter(all), [](const DeviceRun& seen) { return &seen; });
  }
  ReportSet reports{.unreadable = unreadable};
  for (const auto& [id, run] : for_gate_) {
    reports.runs.push_back(run);
  }
  reports.sort();
  const Board board(std::move(all));
  const Answers answers = answer(board, gate_ ? std::optional(gate_(reports)) : std::nullopt);
  Files files = assets();
  files["index.html"] = front_page(board, answers, unreadable.size());
  files["feed.json"] = feed_json(answers);
  for (const Target& target : answers.targets) {
    files[badge_of_target(target.file_name)] = badge_svg(target);
    if (!target.entries.empty()) {
      files[page_of_target(target.file_name)] = target_page(target);
    }
  }
  return files;
}

Written write_site(const Words& places, const fs::path& folder, const Gate& gate) {
  require_ours(folder);
  const ReportFiles found = find_reports(places);
  const Causes causes(found);
  Site site(gate);
  Words problems(found.files.size());
  std::set<std::string> pages;
  std::mutex one_at_a_time;
  parallel_for(found.files.size(), [&](size_t index) {
    std::optional<ReportFile> file;
    try {
      file = ReportFile::load(found.files[index]);
    } catch (const Error& error) {
      problems[index] = message_unless_interrupted(error);
    }
    if (file) {
      causes.attach_to(*file);
      std::vector<DeviceRun> device_runs = device_runs_of(*file);
      write_file(folder / page_of_run(file->id), bytes_of(run_page(*file, device_runs)));
      const std::scoped_lock lock(one_at_a_time);
      pages.insert(page_of_run(file->id));
      site.add(*file, std::move(device_runs));
    }
  });
  const ReportSet unread{.unreadable = unreadable_among(found, problems)};
  for (const auto& [name, text] : site.overview(unread.unreadable)) {
    write_file(folder / name, bytes_of(text));
    pages.insert(name);
  }
  remove_others(folder, pages);
  return {site.size(), unread.unreadable_messages()};
}

}  // namespace gfxcheck::site
