#include "report/expectation.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "host/packages.hpp"

namespace gfxcheck {
namespace {

// A project such as Lemonade counts its own releases, so a tag or a file's name comes before what the build
// says.
std::string numbered_name_of(const RunSummary& run) {
  static const RE2 build_number(R"((?:^|[^[:alnum:]])(b\d+)(?:[^[:alnum:]]|$))");
  const Facts& sources = run.sources();
  if (sources.contains("tag")) {
    return sources.at("tag");
  }
  const std::string place = sources.contains("build") ? Source::parse(sources.at("build")).place : "";
  std::string name;
  if (!RE2::PartialMatch(fs::path(place).filename().string(), build_number, &name)) {
    RE2::PartialMatch(run.fact("label"), build_number, &name);
  }
  return name;
}

bool covers(const Expectation& known, const JudgedCase& judged, const std::string& kind) {
  return selects_case(known.case_glob, judged.id) &&
         std::ranges::any_of(known.kinds, [&](const std::string& each) {
           return each == kind || (judged.status == Status::fail && matches_glob(each, kind));
         });
}

}  // namespace

std::vector<uint64_t> numbers_in(const std::string& name) {
  static const RE2 number(R"(0*(\d{1,18}))");
  std::vector<uint64_t> numbers;
  re2::StringPiece rest(name);
  for (uint64_t value = 0; RE2::FindAndConsume(&rest, number, &value);) {
    numbers.push_back(value);
  }
  return numbers;
}

std::vector<Expectation> expectations_for(const RunSummary& run, std::vector<Expectation> known) {
  std::erase_if(known, [&](const Expectation& each) {
    if (each.first_build.empty() && each.last_build.empty()) {
      return false;
    }
    const std::vector<uint64_t> build = numbers_in(numbered_name_of(run));
    return build.empty() || build < numbers_in(each.first_build) ||
           (!each.last_build.empty() && build > numbers_in(each.last_build));
  });
  return known;
}

bool has_expired(const Expectation& known, const std::string& today) {
  return !known.expires.empty() && known.expires < today.substr(0, known.expires.size());
}

bool shows(const JudgedCase& judged, const Expectation& known) {
  return std::ranges::any_of(judged.classes,
                             [&](const std::string& kind) { return covers(known, judged, kind); });
}

bool is_expected(const JudgedCase& judged, const std::vector<Expectation>& known, const std::string& today) {
  return !judged.classes.empty() && std::ranges::all_of(judged.classes, [&](const std::string& kind) {
    return std::ranges::any_of(known, [&](const Expectation& each) {
      return !has_expired(each, today) && covers(each, judged, kind);
    });
  });
}

}  // namespace gfxcheck
