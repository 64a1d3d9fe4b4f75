#pragma once

// The one place where reports are written and read. docs/report.schema.json describes the document.

#include <optional>
#include <string>

#include "report/report.hpp"
#include "support/json_input.hpp"

namespace gfxcheck {

inline constexpr size_t largest_report = size_t{16} << 20U;

std::string to_json(const Report& report);

// Nothing if the document is some other JSON. Refuses a report that is damaged, or is of a later format.
// Messages call it `name`.
std::optional<Report> read_report(const ParsedJson& document, const std::string& name);
std::optional<Report> load_report(const fs::path& file);

// The same for a report from someone else, which must also have all that the schema asks for.
std::optional<Report> read_report_strictly(const ParsedJson& document, const std::string& name);

// These refuse a file that is damaged, or is of a later format.
LocationRecord load_location(const fs::path& file);
BisectionRecord load_bisection(const fs::path& file);

}  // namespace gfxcheck
