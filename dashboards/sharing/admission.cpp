#include "dashboards/sharing/admission.hpp"

#include <nlohmann/json.hpp>

#include "dashboards/report_file.hpp"
#include "dashboards/sharing/canonical_json.hpp"
#include "report/cell_policy.hpp"
#include "report/report_json.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {

Admitted admit(std::string_view text, const std::string& name) {
  constexpr JsonLimits limits{.depth = 16, .members = 5000};
  const std::string clean = valid_utf8(text);
  ParsedJson document = parse_json(clean, name);
  walk_json(clean, name, limits, [&](const JsonPlace& place) {
    // Two readers could take different values from it.
    if (place.is_repeated) {
      throw bad_input("{} has the key \"{:.80}\" twice. Make it again.", name, place.path.back());
    }
  });
  const std::optional<Report> report = read_report_strictly(document, name);
  if (!report) {
    throw bad_input("{} is not a report. Give a report.json that check, bench or matrix run wrote.", name);
  }
  if (is_from_the_future(report->started)) {
    throw bad_input("{} says that it began in the future, at {}. Set the clock, and make it again.", name,
                    report->started);
  }
  document.erase("origin");
  std::string canonical = canonical_json(document);
  return {report_id(canonical), std::move(canonical), report->origin == Origin::community};
}

std::string with_origin(const std::string& admitted_text, std::string_view origin) {
  return fmt::format(R"({{"origin":"{}",{})", origin, std::string_view(admitted_text).substr(1));
}

}  // namespace gfxcheck
