#pragma once

// Which cases of which runs a known failure covers.

#include "report/run_summary.hpp"

namespace gfxcheck {

// Those whose range of builds has the run's build. A build with no number is in no range.
std::vector<Expectation> expectations_for(const RunSummary& run, std::vector<Expectation> known);

// `today` is a date, or a time that starts with one.
bool has_expired(const Expectation& known, const std::string& today);

// Whether the case has one of the expectation's classes, expired or not.
bool shows(const JudgedCase& judged, const Expectation& known);

// Whether each of the case's classes has an expectation that still holds.
bool is_expected(const JudgedCase& judged, const std::vector<Expectation>& known, const std::string& today);

// The numbers in a build's name, which order builds: {9222} for b9222, and {0, 7, 1} for v0.7.1.
std::vector<uint64_t> numbers_in(const std::string& name);

}  // namespace gfxcheck
