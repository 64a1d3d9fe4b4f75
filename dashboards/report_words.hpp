#pragma once

// What a run's page and a bug report both say, as plain text.

#include "dashboards/report_file.hpp"
#include "dashboards/terminal_lines.hpp"

namespace gfxcheck {

using NamedFacts = std::vector<std::pair<std::string, std::string>>;

// Such as "llvmpipe, a software driver".
std::string description_of(const DeviceRecord& device);

// Such as "llama.cpp b9222".
std::string build_name(const ReportFile& file);

// The command that repeats the run. With `one_case`, it repeats only that case.
std::string reproducing_command(const ReportFile& file, const CaseResult* one_case = nullptr);

// These are empty if the report has no such part.
NamedFacts location_facts(const Report& report);
NamedFacts bisection_facts(const Report& report);
// The changes that cured the fault when locate tried them.
Lines cures_in(const Report& report);

// A check's report has the digest of a build's programs and libraries. A cell's report has that one too, and
// the digest of every file of the build.
NamedFacts digest_facts(const ReportFile& file);

}  // namespace gfxcheck
