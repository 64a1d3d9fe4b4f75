#include "matrix/history_index.hpp"

#include <algorithm>

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr int64_t index_mark = 0x67667869;
constexpr int64_t index_version = 2;

constexpr const char* tables = R"(
CREATE TABLE IF NOT EXISTS runs (path TEXT PRIMARY KEY, stamp TEXT, cell TEXT, started TEXT, summary TEXT);
CREATE INDEX IF NOT EXISTS runs_by_cell ON runs (cell, started, path);
)";

// Version 1 holds what the first release's policy made of the reports, so they have to be read again.
constexpr const char* from_version_1 =
    "DROP TABLE IF EXISTS facts; DROP TABLE IF EXISTS cases; DROP TABLE IF EXISTS rates; DROP TABLE IF "
    "EXISTS reports;";

// 0 if it is damaged, or is no index.
int64_t version_of_index(const fs::path& file) {
  try {
    Database database(file);
    if (database.integer("SELECT count(*) FROM sqlite_master") == 0) {
      return index_version;
    }
    const bool is_whole = database.integer("PRAGMA application_id") == index_mark &&
                          database.integer("SELECT quick_check = 'ok' FROM pragma_quick_check") == 1;
    return is_whole ? database.integer("PRAGMA user_version") : 0;
  } catch (const Error& error) {
    rethrow_unless_bad_input(error);
    return 0;
  }
}

// The file may be something else of the user's, so it is kept.
fs::path made_usable(const fs::path& file, const FileLock& lock) {
  lock.take();
  const int64_t version = version_of_index(file);
  if (version > index_version) {
    throw bad_input("{} was written by a later gfxcheck. Use that one, or delete it to have it made again.",
                    file.string());
  }
  if (version < 1) {
    fs::path aside = file;
    while (fs::exists(aside)) {
      aside += ".old";
    }
    fs::rename(file, aside);
  }
  return file;
}

}  // namespace

HistoryIndex::HistoryIndex(const fs::path& file)
    : lock_(fs::absolute(file).parent_path() / ("." + file.filename().string() + ".lock")),
      database_(made_usable(file, lock_)) {
  database_.transact([&] {
    database_.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {} {}",
                                     index_mark, index_version, from_version_1, tables)
                             .c_str());
  });
}

std::vector<UnreadableFile> HistoryIndex::update(const ReportFiles& found) {
  std::map<std::string, std::string> stamps;
  for (const fs::path& file : found.files) {
    // Another run may have replaced it since it was found.
    if (fs::exists(file)) {
      // Another version's policy may judge the same report differently.
      stamps[file.string()] = program_version() + " " + file_stamp(file);
    }
  }
  ReportSet fresh;
  database_.transact([&] {
    Words outdated;
    database_.run("SELECT path, stamp FROM runs", {}, [&](const Database::Row& row) {
      const auto file = stamps.find(row.text(0));
      if (file != stamps.end() && file->second == row.text(1)) {
        stamps.erase(file);
      } else {
        outdated.push_back(row.text(0));
      }
    });
    for (const std::string& path : outdated) {
      database_.run("DELETE FROM runs WHERE path = ?", {path});
    }
    ReportFiles unread{.broken_links = found.broken_links};
    std::ranges::transform(stamps, std::back_inserter(unread.files),
                           [](const auto& file) { return file.first; });
    fresh = read_reports(unread);
    for (const RunSummary& run : fresh.runs) {
      database_.run("INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
                    {run.path, stamps.at(run.path), run.cell_id(), run.started, pack_summary(run)});
    }
  });
  return fresh.unreadable;
}

std::vector<RunSummary> HistoryIndex::runs_of(const std::string& cell_id) {
  std::vector<RunSummary> runs;
  database_.run("SELECT summary FROM runs WHERE cell = ? ORDER BY started, path", {cell_id},
                [&](const Database::Row& row) { runs.push_back(unpack_summary(row.text(0))); });
  return runs;
}

}  // namespace gfxcheck
