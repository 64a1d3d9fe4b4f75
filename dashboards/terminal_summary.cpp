#include "dashboards/terminal_summary.hpp"

#include <algorithm>

#include "dashboards/report_words.hpp"
#include "dashboards/terminal_cases.hpp"
#include "dashboards/terminal_models.hpp"
#include "dashboards/terminal_speed.hpp"
#include "host/runtime.hpp"
#include "report/policy.hpp"
#include "report/report_folder.hpp"
#include "support/text.hpp"
#include "validation/pattern.hpp"

namespace gfxcheck {
namespace {

constexpr size_t cases_per_class = 4;

std::string headline(const Report& report) {
  Lines devices;
  std::ranges::transform(report.devices, std::back_inserter(devices), description_of);
  const std::string tested = devices.empty()
                                 ? report.engine.label
                                 : fmt::format("{} on {}", report.engine.label, join(devices, " and "));
  const size_t judged = report.count(Status::pass) + report.count(Status::fail);
  const std::string time = human_seconds(report.seconds);
  switch (judge(report).verdict) {
    case Verdict::pass:
      return fmt::format("PASS  {}    {}, {}", tested, counted(judged, "case"), time);
    case Verdict::fail:
      return fmt::format("FAIL  {}    {} of {}, {}", tested, report.count(Status::fail),
                         counted(judged, "case"), time);
    default:
      return fmt::format("UNTESTED  {}    no verdict, {}", tested, time);
  }
}

// A pass of ours must not be taken for a pass of what the user really runs.
Lines opening(const Report& report, const NextSteps& next) {
  Lines lines{headline(report)};
  if (has_suspect_model(report) && judge(report).verdict == Verdict::pass) {
    lines.push_back(fmt::format("{}The engine is right, but your model is probably not.", indent));
  }
  if (!report.engine.is_control) {
    return lines;
  }
  const auto command = [](const InstalledEngine& engine) {
    return "gfxcheck check " + shell_command(engine.arguments);
  };
  const InstalledEngine first =
      next.installed.empty() ? InstalledEngine{"llama.cpp", {"--engine", "DIR"}} : next.installed.front();
  lines.front() +=
      fmt::format(". Your own llama.cpp was not tested. For {}, run: {}", first.name, command(first));
  for (size_t index = 1; index < next.installed.size(); ++index) {
    lines.push_back(
        fmt::format("{}For {}, run: {}", indent, next.installed[index].name, command(next.installed[index])));
  }
  return lines;
}

void add_texts(const CaseResult& result, Lines& lines) {
  const auto text = std::ranges::max_element(result.texts, {}, &TextResult::disputed);
  // The user's own prompt has a paragraph of its own.
  if (text != result.texts.end() && text->disputed > 0 && !result.is_own_prompt()) {
    add_text(*text, lines);
  }
}

// Explains a case's first finding of a class, and adds its others of that class.
void add_details(const CaseResult& result, const Finding& first, Lines& lines) {
  add_explanation(first, lines);
  for (const Finding& other : result.findings) {
    if (other.kind == first.kind && &other != &first) {
      lines.push_back(fmt::format("{}{}", indent, other.message));
      if (other.remedy != first.remedy || other.evidence != first.evidence) {
        add_explanation(other, lines);
      }
    }
  }
}

void add_class(const Report& report, const std::string& kind, Lines& lines) {
  std::vector<std::pair<const CaseResult*, const Finding*>> hits;
  for (const CaseResult& result : report.cases) {
    const auto finding = std::ranges::find_if(result.findings, [&](const Finding& each) {
      return each.kind == kind && each.severity == Severity::fault;
    });
    if (finding != result.findings.end()) {
      hits.emplace_back(&result, &*finding);
    }
  }
  if (hits.empty()) {
    return;
  }
  for (const auto& [result, finding] : std::span(hits).first(std::min(hits.size(), cases_per_class))) {
    const std::string device = report.devices.size() > 1 ? " on " + result->device : "";
    lines.push_back(fmt::format("  {}  {}{}   {}", kind, result->id(), device, finding->message));
    if (result == hits.front().first) {
      add_details(*result, *finding, lines);
    }
  }
  if (hits.size() > cases_per_class) {
    lines.push_back(fmt::format("{}and {}", indent, counted(hits.size() - cases_per_class, "more case")));
  }
  if (kind == finding_class::gibberish || kind == finding_class::looping) {
    // The user's models come last, and their text means more than a canary's.
    add_texts(*hits.back().first, lines);
  }
}

// Cases with the same message share a line.
void add_unjudged(const Report& report, Status status, Lines& lines) {
  std::map<std::string, std::vector<const CaseResult*>> by_message;
  for (const CaseResult& result : report.cases) {
    if (result.status == status) {
      by_message[result.reason == skip_reason::unsupported ? result.model + result.detail : result.detail]
          .push_back(&result);
    }
  }
  for (const auto& [message, results] : by_message) {
    const CaseResult& first = *results.front();
    lines.push_back(fmt::format("  {}  {}{}   {}", status == Status::skip ? "skipped" : "error", first.id(),
                                results.size() > 1 ? fmt::format(" and {} more", results.size() - 1) : "",
                                first.detail));
  }
}

// Each model has a share of its own, so one line gives their range.
void add_gpu_share(const Report& report, Lines& lines) {
  std::vector<double> percentages;
  for (const CaseResult& result : report.cases) {
    if (result.evidence &&
        std::ranges::count(result.findings, finding_class::partial_offload, &Finding::kind) != 0) {
      percentages.push_back(percentage_of(*result.evidence->share));
    }
  }
  if (!percentages.empty()) {
    const auto [least, most] = std::ranges::minmax(percentages);
    lines.push_back(fmt::format(
        "  note  In {}, the GPU did only {}{:.0f}% of the layers' weight multiplications. The CPU did the "
        "rest.",
        counted(percentages.size(), "case"), least < most ? fmt::format("{:.0f}% to ", least) : "", most));
  }
}

void add_operations_beyond_canaries(const Report& report, Lines& lines) {
  for (const ModelRecord& model : report.models) {
    for (const auto& [device, operations] : model.operations_beyond_canaries) {
      if (!operations.empty()) {
        lines.push_back(fmt::format("  note  On {}, {} also checked what no canary of this run reached: {}.",
                                    device, model.name, join(operations, "; ")));
      }
    }
  }
}

void add_warnings(const Report& report, Lines& lines) {
  const Findings findings = report.all_findings();
  Lines seen;
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::fault) {
      seen.push_back(finding.message);
    }
  }
  for (const Finding& finding : findings) {
    // These have lines of their own.
    const bool told =
        finding.kind == finding_class::suspect_model || finding.kind == finding_class::unsupported_model ||
        finding.kind == finding_class::unsupported_setting || finding.kind == finding_class::partial_offload;
    if (finding.severity == Severity::warning && !told && std::ranges::count(seen, finding.message) == 0) {
      seen.push_back(finding.message);
      lines.push_back(trim(fmt::format("note  {} {}", finding.message, finding.remedy)).insert(0, "  "));
    }
  }
}

void add_next_steps(const Report& report, const NextSteps& next, Lines& lines) {
  const auto failed = std::ranges::find(report.cases, Status::fail, &CaseResult::status);
  const auto first = failed != report.cases.end()
                         ? failed
                         : std::ranges::find(report.cases, Status::error, &CaseResult::status);
  if (first != report.cases.end() && first->model != engine_cases && first->scenario != screening_scenario &&
      !next.command.empty()) {
    Lines words = next.command;
    words.insert(words.end(), {"--only", first->id()});
    words.insert(words.end(), next.engine_flags.begin(), next.engine_flags.end());
    lines.push_back("  Run one case again:  " + shell_command(words));
    if (words[1] == "check" && first->status == Status::fail && first->scenario != speed_scenario &&
        first->model != probe_cases && !report.engine.sha256.empty()) {
      words[1] = "locate";
      std::erase(words, "--for-bisect");
      lines.push_back(
          "  Find the cause:      " +
          shell_command(next.locates_by_report ? Lines{"gfxcheck", "locate", next.folder.string()} : words));
    }
  }
  if (first != report.cases.end() && !first->log_file.empty()) {
    lines.push_back("  Its log:             " + (next.folder / first->log_file).string());
  }
  const fs::path page = next.folder / report_page_name;
  lines.push_back("  The whole report:    " +
                  (fs::exists(page) ? page : next.folder / report_file_name).string());
  if (const Verdict verdict = judge(report).verdict;
      verdict == Verdict::fail || (verdict == Verdict::pass && !has_suspect_model(report))) {
    lines.push_back("  Share this result:   gfxcheck submit " +
                    shell_quote((next.folder / report_file_name).string()));
  }
}

}  // namespace

std::string terminal_summary(const Report& report, const NextSteps& next) {
  std::vector<Lines> paragraphs{opening(report, next), {}};
  for (const std::string& kind : classes_of(report.all_findings(), Severity::fault)) {
    add_class(report, kind, paragraphs.back());
  }
  if (const Lines pattern = pattern_of_failures(report); !pattern.empty()) {
    paragraphs.push_back({"  " + join(pattern, " ")});
  }
  std::ranges::move(model_paragraphs(report), std::back_inserter(paragraphs));
  paragraphs.push_back(next.shows_margins ? margin_lines(report) : Lines());
  std::ranges::move(speed_paragraphs(report), std::back_inserter(paragraphs));
  Lines& remarks = paragraphs.emplace_back();
  if (const Judgement judgement = judge(report); judgement.verdict == Verdict::untested) {
    remarks.push_back("  " + why_no_verdict(judgement));
  }
  add_unjudged(report, Status::error, remarks);
  add_unjudged(report, Status::skip, remarks);
  add_gpu_share(report, remarks);
  add_operations_beyond_canaries(report, remarks);
  add_warnings(report, remarks);
  add_next_steps(report, next, paragraphs.emplace_back());
  return terminal_text(paragraphs);
}

}  // namespace gfxcheck
