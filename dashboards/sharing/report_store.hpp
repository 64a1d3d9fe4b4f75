#pragma once

#include <optional>

#include "dashboards/sharing/admission.hpp"
#include "support/database.hpp"

namespace gfxcheck {

// The collector's database. Several programs may have it open, but one object is for one thread.
class ReportStore {
public:
  enum class Outcome { added, duplicate, removed, no_room };

  struct Receipt {
    Outcome outcome;
    std::string origin;
  };

  struct Listing {
    // It rises with each that is added.
    int64_t number;
    std::string id;
    std::string origin;
    std::string received;
  };

  // Makes it if need be. Refuses another program's database, and a later release's.
  explicit ReportStore(const std::filesystem::path& file);

  // When this returns, the report would outlive a loss of power. A runner's copy replaces the community's.
  // It has no room if the database would then hold more than `most_bytes`.
  Receipt add(const Admitted& report, std::string_view origin, int64_t most_bytes);
  // Its bytes are overwritten, and it can't be added again. False if there is none.
  bool remove(const std::string& id);
  int64_t removals();

  // With its origin.
  std::optional<std::string> text_of(const std::string& id);
  // The next thousand at most.
  std::vector<Listing> entries_after(int64_t number);

private:
  int64_t bytes_in_use();

  Database database_;
};

}  // namespace gfxcheck
