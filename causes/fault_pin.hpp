#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// One fault, told apart from others that the same case can show.
struct FaultPin {
  std::string kind;
  // How a crash ended, or what an assertion says. Else empty.
  std::string signature;

  // Of a case that failed. `kind` chooses among its faults, and by default it is the first.
  static FaultPin of(const CaseResult& result, const std::string& kind = {});
  bool shown_by(const CaseResult& result) const;
};

// Whether its case can run in smaller forms. A start, a probe and a timing have only one.
bool can_be_varied(const CaseResult& failure);

// Those that failed, with the fault `kind` if it is given, from the cheapest to run to the dearest.
std::vector<CaseResult> failures_by_cost(const Report& report, const std::string& kind = {});

}  // namespace gfxcheck
