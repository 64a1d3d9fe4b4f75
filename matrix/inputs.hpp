#pragma once

#include <functional>
#include <variant>

#include "host/cache.hpp"
#include "matrix/cells.hpp"
#include "support/error.hpp"

namespace gfxcheck {

// Gives an engine a release's tag, or if it has no release, another path or URL.
void pin_engine(EngineEntry& engine, const std::string& pin);

// Finds the file of its tag, or else of the latest release. Trouble becomes its `problem`.
void find_release(EngineEntry& engine);

// The digests of a matrix's builds and models, each worked out once.
class Inputs {
public:
  // What a report has to say to stand for the cell as it is now. It lacks the sources.
  CellRecord record_for(const Cell& cell);

private:
  const std::string& remembered(const std::string& key, const std::function<std::string()>& work);

  Cache cache_ = Cache::of_user();
  std::map<std::string, std::variant<std::string, Error>> digests_;
};

}  // namespace gfxcheck
