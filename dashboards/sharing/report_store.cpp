#include "dashboards/sharing/report_store.hpp"

#include "support/calendar.hpp"
#include "support/error.hpp"

namespace gfxcheck {
namespace {

// "gfxc".
constexpr int64_t application = 0x67667863;
constexpr int64_t tables_version = 1;

constexpr const char* tables = R"(
CREATE TABLE reports (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  origin TEXT NOT NULL,
  received TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE TABLE removed (id TEXT PRIMARY KEY, at TEXT NOT NULL);
)";

}  // namespace

ReportStore::ReportStore(const std::filesystem::path& file) : database_(file) {
  database_.transact([&] {
    if (database_.integer("SELECT count(*) FROM sqlite_master") == 0) {
      database_.run_script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {};", tables,
                                       application, tables_version)
                               .c_str());
    }
  });
  if (database_.integer("PRAGMA application_id") != application) {
    throw bad_input("{} is not a collector's database. Give --database another file.", file.string());
  }
  if (database_.integer("PRAGMA user_version") > tables_version) {
    throw bad_input("{} was written by a later gfxcheck. Get that one.", file.string());
  }
  database_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
}

ReportStore::Receipt ReportStore::add(const Admitted& report, std::string_view origin, int64_t most_bytes) {
  Receipt receipt{Outcome::duplicate};
  database_.transact([&] {
    database_.run("SELECT origin FROM reports WHERE id = ?", {report.id},
                  [&](const Database::Row& row) { receipt.origin = row.text(0); });
    if (database_.integer("SELECT count(*) FROM removed WHERE id = ?", {report.id}) != 0) {
      receipt.outcome = Outcome::removed;
    } else if (receipt.origin.empty() && bytes_in_use() + std::ssize(report.text) > most_bytes) {
      receipt.outcome = Outcome::no_room;
    } else if (receipt.origin != origin && receipt.origin != runner_origin) {
      database_.run("INSERT OR REPLACE INTO reports (id, origin, received, text) VALUES (?, ?, ?, ?)",
                    {report.id, origin, timestamp(), report.text});
      receipt = {Outcome::added, std::string(origin)};
    }
  });
  return receipt;
}

int64_t ReportStore::bytes_in_use() {
  return (database_.integer("PRAGMA page_count") - database_.integer("PRAGMA freelist_count")) *
         database_.integer("PRAGMA page_size");
}

bool ReportStore::remove(const std::string& id) {
  database_.transact([&] {
    database_.run("INSERT INTO removed SELECT id, ? FROM reports WHERE id = ?", {timestamp(), id});
    database_.run("DELETE FROM reports WHERE id = ?", {id});
  });
  database_.run_script("PRAGMA wal_checkpoint(TRUNCATE)");
  return database_.integer("SELECT count(*) FROM removed WHERE id = ?", {id}) != 0;
}

int64_t ReportStore::removals() {
  return database_.integer("SELECT count(*) FROM removed");
}

std::optional<std::string> ReportStore::text_of(const std::string& id) {
  std::optional<std::string> text;
  database_.run("SELECT text, origin FROM reports WHERE id = ?", {id},
                [&](const Database::Row& row) { text = with_origin(row.text(0), row.text(1)); });
  return text;
}

std::vector<ReportStore::Listing> ReportStore::entries_after(int64_t number) {
  std::vector<Listing> entries;
  database_.run(
      "SELECT number, id, origin, received FROM reports WHERE number > ? ORDER BY number LIMIT 1000",
      {number}, [&](const Database::Row& row) {
        entries.push_back({row.integer(0), row.text(1), row.text(2), row.text(3)});
      });
  return entries;
}

}  // namespace gfxcheck
