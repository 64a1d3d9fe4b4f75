#pragma once

#include <functional>
#include <variant>

#include "host/cache.hpp"
#include "matrix/cells.hpp"
#include "report/run_summary.hpp"
#include "support/error.hpp"

namespace gfxcheck {

// Whether the cell's build is a release's archive for which GitHub gives no digest.
bool lacks_published_digest(const Cell& cell);

// The digests of a matrix's builds and models, each worked out once.
class Inputs {
public:
  // What a report has to say to stand for the cell as it is now. It lacks the sources.
  CellRecord record_for(const Cell& cell);
  // The same, but it never downloads a release's archive. If GitHub gives no digest for one, the digest is
  // that of the newest of `runs` that used the same upload.
  CellRecord record_for(const Cell& cell, std::span<const RunSummary* const> runs);

private:
  CellRecord record_with(const Cell& cell, const std::string& build_sha256);
  const std::string& digest_of_source(const std::string& source);
  const std::string& remembered(const std::string& key, const std::function<std::string()>& work);

  Cache cache_ = Cache::of_user();
  std::map<std::string, std::variant<std::string, Error>> digests_;
};

}  // namespace gfxcheck
