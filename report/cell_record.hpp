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
  // A class of fault, or a skip reason.
  std::string kind;
  std::string reason;
  // The last day on which the expectation holds. Empty if it never expires.
  std::string expires;
};

using Facts = std::map<std::string, std::string>;

struct Difference {
  std::string name;
  std::string before;
  std::string after;
};

std::vector<Difference> differences(const Facts& before, const Facts& after);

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
