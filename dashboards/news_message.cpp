#include "dashboards/news_message.hpp"

#include <algorithm>

#include "dashboards/matrix_words.hpp"
#include "dashboards/report_words.hpp"

namespace gfxcheck {
namespace {

constexpr size_t sentence_letters = 240;

std::string cases_line(const NightEvent& event) {
  const JudgedCase& first = event.cases.front().failure;
  const size_t others = event.cases.size() - 1;
  return fmt::format("{} ({}){}", first.id, join(first.classes, ", "),
                     others == 0 ? "" : fmt::format(", and {}", counted(others, "more case")));
}

std::string name_of_build(const RunSummary& run) {
  if (run.sources().contains("tag")) {
    return run.sources().at("tag");
  }
  return trim(fmt::format("{} ({:.12})", run.fact("label"), run.fact("build")));
}

void add_cause(const NightEvent& event, Lines& lines) {
  constexpr size_t most_changes = 3;
  const CellNews& news = *event.news;
  const CellHistory& history = news.history;
  if (event.cases.front().kind == CaseChange::Kind::flaky) {
    lines.emplace_back("It has also passed with the same build and drivers.");
    return;
  }
  if (!history.last_pass) {
    lines.emplace_back(no_stored_pass);
    return;
  }
  // The label says the same as the digest, in words.
  std::vector<Difference> changes = history.changed;
  if (std::ranges::count(changes, "label", &Difference::name) != 0) {
    std::erase_if(changes, [](const Difference& change) { return change.name == "build"; });
  }
  changes.resize(std::min(changes.size(), most_changes));
  std::ranges::transform(changes, std::back_inserter(lines), change_line);
  if (news.bisection) {
    lines.push_back(bisection_line(*news.bisection));
  } else if (history.last_pass->fact("build") != history.latest.fact("build")) {
    lines.push_back(fmt::format("First bad of the builds that ran: {}. Last good: {}.",
                                name_of_build(history.latest), name_of_build(*history.last_pass)));
  }
  if (!news.problem.empty()) {
    lines.push_back(fmt::format("Not bisected: {:.{}}", news.problem, sentence_letters));
  }
}

std::string command_for(const NightEvent& event) {
  const ReportFile file = ReportFile::load(event.report).value();
  const auto failed = std::ranges::find(file.report.cases, event.cases.front().failure.id, &CaseResult::id);
  return reproducing_command(file, failed != file.report.cases.end() ? &*failed : nullptr);
}

Lines lines_of(const NightEvent& event, const fs::path& matrix_file) {
  if (event.kind == NightEvent::Kind::stopped_reporting) {
    return {"STOPPED REPORTING: " + event.cell_id, fmt::format("{:.{}}", event.reason, sentence_letters),
            fmt::format("Its last verdict is from {}.", event.report_date),
            "To run it: " + shell_command({"gfxcheck", "matrix", "run", matrix_file.filename().string(),
                                           "--cell", event.cell_id})};
  }
  if (event.kind == NightEvent::Kind::fixed) {
    const bool is_flaky = event.cases.front().kind == CaseChange::Kind::flaky;
    return {(is_flaky ? "PASSES AGAIN, with nothing changed: " : "FIXED: ") + event.cell_id,
            cases_line(event),
            fmt::format("It failed from {}, and passes on {}.", event.cases.front().since,
                        name_of_build(event.news->history.latest))};
  }
  Lines lines{"NEW FAILURE: " + event.cell_id, cases_line(event),
              fmt::format("{:.{}}", event.cases.front().failure.message, sentence_letters)};
  add_cause(event, lines);
  lines.push_back("To reproduce it: " + command_for(event));
  return lines;
}

}  // namespace

NewsMessage news_message(const fs::path& matrix_file, std::vector<NightEvent> events) {
  std::ranges::stable_sort(events, {}, &NightEvent::kind);
  Lines counts;
  for (const auto& [kind, words] : {std::pair(NightEvent::Kind::broke, "broke"),
                                    {NightEvent::Kind::stopped_reporting, "stopped reporting"},
                                    {NightEvent::Kind::fixed, "got better"}}) {
    if (const auto count = std::ranges::count(events, kind, &NightEvent::kind); count != 0) {
      counts.push_back(fmt::format("{} {}", counted(count, "cell"), words));
    }
  }
  NewsMessage message{
      fmt::format("gfxcheck, {}: {}", printable(matrix_file.filename().string()), join(counts, ", "))};
  for (const NightEvent& event : events) {
    Lines lines = lines_of(event, matrix_file);
    std::ranges::transform(lines, lines.begin(), printable);
    message.paragraphs.push_back(join(lines, "\n  "));
  }
  return message;
}

}  // namespace gfxcheck
