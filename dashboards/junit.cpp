#include "dashboards/junit.hpp"

#include <algorithm>

#include "dashboards/escape.hpp"
#include "dashboards/matrix_words.hpp"
#include "report/policy.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

struct Test {
  std::string group;
  std::string name;
  Status status = Status::error;
  std::string kind;
  std::string message;
};

std::string junit_text(const std::string& name, const std::vector<Test>& tests) {
  static const std::map<Status, const char*> tags{
      {Status::fail, "failure"}, {Status::skip, "skipped"}, {Status::error, "error"}};
  const auto count = [&](Status status) { return std::ranges::count(tests, status, &Test::status); };
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      markup_text(name), tests.size(), count(Status::fail), count(Status::error), count(Status::skip));
  for (const Test& test : tests) {
    text += fmt::format(R"(  <testcase classname="{}" name="{}">)", markup_text(test.group),
                        markup_text(test.name));
    if (test.status != Status::pass) {
      text += fmt::format(R"(<{} message="{}"/>)", tags.at(test.status),
                          markup_text(trim(test.kind + ". " + test.message)));
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n</testsuites>\n";
}

Status status_of(const CellResult& cell) {
  if (cell.blocks()) {
    return verdict_of(cell.status) == Verdict::fail ? Status::fail : Status::error;
  }
  return cell.status == CellStatus::pass ? Status::pass : Status::skip;
}

}  // namespace

std::string junit_of(const MatrixResult& result) {
  std::vector<Test> tests;
  tests.reserve(result.cells.size());
  for (const CellResult& cell : result.cells) {
    tests.push_back(
        {cell.names.engine, cell.names.id, status_of(cell), words_for(cell.status), join(cell.reasons, " ")});
  }
  if (std::ranges::none_of(result.cells, &CellResult::required)) {
    tests.push_back({"gfxcheck", "verdict", Status::error, "untested", "No cell was judged."});
  }
  for (const std::string& message : result.unreadable) {
    tests.push_back({"gfxcheck", "unreadable report", Status::error, "untested", message});
  }
  return junit_text(result.is_gate ? "gfxcheck gate" : "gfxcheck matrix run", tests);
}

std::string junit_of(const Report& report) {
  std::vector<Test> tests;
  tests.reserve(report.cases.size());
  for (const CaseResult& result : report.cases) {
    tests.push_back({result.model, result.id() + (report.devices.size() > 1 ? " on " + result.device : ""),
                     result.status,
                     result.status == Status::skip ? result.reason : std::string(name_of(result.status)),
                     summary_of(result)});
  }
  // To a CI system, a file of skips is a pass.
  if (const Judgement judgement = judge(report);
      judgement.verdict == Verdict::untested && report.count(Status::error) == 0) {
    tests.push_back({"gfxcheck", "verdict", Status::error, "untested", why_no_verdict(judgement)});
  }
  return junit_text("gfxcheck check", tests);
}

}  // namespace gfxcheck
