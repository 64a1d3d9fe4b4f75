#include "causes/bisect/state.hpp"

#include "report/json_values.hpp"
#include "report/report_folder.hpp"

namespace gfxcheck::bisect {
namespace {

constexpr int format = 1;

Json target_json(const Target& target) {
  return {{"case", target.case_id},       {"device", target.device},
          {"class", target.fault.kind},   {"signature", target.fault.signature},
          {"golden", target.golden},      {"rate", target.rate},
          {"threshold", target.threshold}};
}

Target target_in(const Json& fields) {
  return {fields.at("case"),   fields.at("device"), FaultPin{fields.at("class"), fields.at("signature")},
          fields.at("golden"), fields.at("rate"),   fields.at("threshold")};
}

TriedCandidate tried_in(const Json& fields) {
  return {fields.at("name"),
          fields.at("subject"),
          {fields.at("passes"), fields.at("failures"), fields.at("skipped")},
          fields.at("detail"),
          fields.at("report")};
}

State state_in(const Json& document) {
  State state{document.at("search"), document.at("finished"), document.at("runs"), document.at("builds")};
  if (!document.at("target").is_null()) {
    state.target = target_in(document["target"]);
  }
  std::ranges::transform(document.at("fallbacks"), std::back_inserter(state.fallbacks), target_in);
  for (const auto& [name, candidates] : document.at("stages").items()) {
    std::ranges::transform(candidates, std::back_inserter(state.stages[name]), tried_in);
  }
  return state;
}

}  // namespace

State State::load(const fs::path& folder, const std::string& search) {
  const fs::path path = folder / bisection_state_file;
  if (!fs::exists(path)) {
    return {search};
  }
  State state;
  try {
    const Json document = Json::parse(read_file(path));
    if (document.at("format") != format) {
      throw bad_input("{} is from a newer gfxcheck. Use that one, or another folder with --out.",
                      path.string());
    }
    state = state_in(document);
  } catch (const Json::exception&) {
    throw bad_input("{} is damaged. Delete it to start again.", path.string());
  }
  if (state.finished) {
    return {.search = search, .runs = state.runs};
  }
  if (state.search != search) {
    throw bad_input(
        "{} holds another bisection, which has not ended. Give its options again, or another folder with "
        "--out.",
        folder.string());
  }
  return state;
}

void State::save(const fs::path& folder) const {
  Json document{{"format", format},
                {"search", search},
                {"finished", finished},
                {"runs", runs},
                {"builds", builds},
                {"target", target ? target_json(*target) : Json()},
                {"fallbacks", list_of(fallbacks, target_json)},
                {"stages", Json::object()}};
  for (const auto& [name, candidates] : stages) {
    document["stages"][name] = list_of(candidates, tried_json);
  }
  write_file(folder / bisection_state_file, bytes_of(json_text(document)));
}

}  // namespace gfxcheck::bisect
