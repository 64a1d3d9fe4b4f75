#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/json_output.hpp"

namespace gfxcheck {

// The names of a cell's entries in its matrix file. A name is empty if the cell has no entry on that axis.
struct CellNames {
  std::string id;
  std::string engine;
  std::string target;
  std::string driver;
  std::string rocm;
  std::string model;
};

// A known failure.
struct Expectation {
  std::string case_glob;
  // Classes of fault, or skip reasons. A glob stands only for classes of fault.
  std::vector<std::string> kinds;
  std::string reason;
  // The last day on which the expectation holds. Empty if it never expires.
  std::string expires;
  // The oldest and the newest build that have the failure, such as b8646. Either may be empty, for no limit.
  std::string first_build;
  std::string last_build;
};

using Facts = std::map<std::string, std::string>;

struct Difference {
  std::string name;
  std::string before;
  std::string after;
};

std::vector<Difference> differences(const Facts& before, const Facts& after);

// The key in a cell's `setup` that has the globs of the matrix file's "only", as shell words.
inline constexpr const char* only_setting = "only";

// The part of a report that ties it to a cell of a matrix.
struct CellRecord {
  CellNames names;
  // The digest of every file of the build.
  std::string build_sha256;
  // What the matrix file asked for, in words that are the same on every machine.
  Facts setup;
  // Where the build, driver and ROCm came from, so that a bisection can get them again.
  Facts sources;
  std::vector<Expectation> expectations;
};

void describe(JsonFields& fields, CellNames& names);
void describe(JsonFields& fields, Expectation& known);
void describe(JsonFields& fields, CellRecord& cell);

Json cell_names_json(const CellNames& names);

}  // namespace gfxcheck
