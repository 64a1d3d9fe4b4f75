#include "runners/ctest.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <re2/re2.h>

#include "report/json_values.hpp"
#include "support/text.hpp"

namespace gfxcheck {

std::string ctest_script(const std::vector<Cell>& cells, const std::vector<Lane>& lanes) {
  std::string script;
  for (const Cell& cell : cells) {
    const CellNames& names = cell.names;
    // Ids and slugs hold nothing that CMake would expand.
    Words labels{names.target};
    for (const auto& [axis, name] : {std::pair("engine", names.engine),
                                     {"driver", names.driver},
                                     {"rocm", names.rocm},
                                     {"model", names.model}}) {
      if (!name.empty()) {
        labels.push_back(fmt::format("{}:{}", axis, slug(name)));
      }
    }
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& each) { return can_run(each, cell); });
    script += fmt::format("gfxcheck_cell(\"{}\" \"{}\" \"{}\")\n", names.id, join(labels, ";"),
                          lane != lanes.end() ? lane->target : "");
  }
  return script;
}

std::string ctest_resources(const std::vector<Lane>& lanes) {
  Json types = Json::object();
  for (const Lane& lane : lanes) {
    types[lane.target].push_back({{"id", lane.gpu}, {"slots", 1}});
  }
  return json_text({{"version", {{"major", 1}, {"minor", 0}}}, {"local", Json::array({types})}});
}

std::optional<std::string> gpu_from_ctest(const std::string& target) {
  const auto given = environment_variable("CTEST_RESOURCE_GROUP_0_" + boost::to_upper_copy(target));
  std::string gpu;
  return given && RE2::PartialMatch(*given, R"(^id:(node\d+),)", &gpu) ? std::optional(gpu) : std::nullopt;
}

}  // namespace gfxcheck
