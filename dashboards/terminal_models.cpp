#include "dashboards/terminal_models.hpp"

#include <algorithm>

#include "report/policy.hpp"

namespace gfxcheck {
namespace {

// A failing case's, if there is one. The last settings are those that llama.cpp uses by default.
const CaseResult* case_with_text(const Report& report, const ModelRecord& model, bool is_own_prompt) {
  const CaseResult* chosen = nullptr;
  for (const CaseResult& result : report.cases) {
    if (result.model == model.name && result.is_own_prompt() == is_own_prompt && !result.texts.empty() &&
        (chosen == nullptr || chosen->status != Status::fail)) {
      chosen = &result;
    }
  }
  return chosen;
}

Lines what_is_left(const Report& report, const ModelRecord& model) {
  const Examination& examination = *model.examination;
  const int context = std::min(examination.context > 0 ? examination.context : 4096, 4096);
  Words command{
      "llama-cli", "-m", model.path, "--temp", "0", "--repeat-penalty", "1", "-c", std::to_string(context)};
  if (examination.has_chat_template) {
    command.emplace_back("--jinja");
  }
  command.insert(command.end(), {"-p", "Once upon a time"});
  const auto line = [](std::string_view topic, const std::string& advice) {
    return fmt::format("{}{:<10}{}", indent, topic, advice);
  };
  return {
      fmt::format("  {} computes {} rightly, and its file shows no damage. {} If its output is still bad, "
                  "check these:",
                  report.engine.is_control ? "The built-in engine" : "The engine", model.name,
                  examination.english == English::good
                      ? "It reads English well."
                      : "We can't say how well it reads, since we can try only English."),
      line("Sampler",
           "A high temperature, or a strong penalty on repeats, turns sound logits into nonsense."),
      line("Template",
           examination.has_chat_template
               ? "The file has a chat template. Use that one, and let your client add no other."
               : "The file has no chat template, so it may only continue text. In a chat it will ramble."),
      line("Context",
           fmt::format("Text goes bad beyond {}, and may when a full context is shifted.",
                       examination.context > 0
                           ? fmt::format("the {} tokens that it was trained on", examination.context)
                           : "the length that it was trained on")),
      line("Try", shell_command(command))};
}

}  // namespace

bool has_suspect_model(const Report& report) {
  return std::ranges::count(report.warnings, finding_class::suspect_model, &Finding::kind) != 0;
}

void add_text(const TextResult& text, Lines& lines) {
  lines.push_back(fmt::format("{}Prompt:     {}", indent, text.prompt));
  lines.push_back(fmt::format("{}It wrote:   {}", indent, text.text));
  if (!text.reference_text.empty() || text.disputed > 0) {
    lines.push_back(fmt::format("{}Reference:  {}", indent, text.reference_text));
  }
  if (text.disputed == 0 && !text.reference_text.empty() && text.reference_text != text.text) {
    lines.push_back(
        fmt::format("{}They part where two tokens are almost equally likely. That is no fault.", indent));
  }
}

std::vector<Lines> model_paragraphs(const Report& report) {
  std::vector<Lines> paragraphs(1);
  std::string remedy;
  for (const Finding& finding : report.warnings) {
    if (finding.kind == finding_class::suspect_model) {
      Lines& lines = paragraphs.back();
      // Two signs in one model have the same remedy, which follows the last.
      if (std::exchange(remedy, finding.remedy) == finding.remedy) {
        lines.pop_back();
      }
      lines.push_back(fmt::format("  {}  {}", finding.kind, finding.message));
      lines.push_back(std::string(indent) + finding.remedy);
    }
  }
  const bool has_passed = judge(report).verdict == Verdict::pass;
  for (const ModelRecord& model : report.models) {
    const CaseResult* shown = case_with_text(report, model, /*is_own_prompt=*/true);
    if (shown == nullptr && model.examination && model.examination->english == English::bad) {
      shown = case_with_text(report, model, /*is_own_prompt=*/false);
    }
    if (shown != nullptr) {
      add_text(shown->texts.front(), paragraphs.emplace_back(Lines{"  " + shown->id()}));
    }
    if (has_passed && model.examination && !has_suspect_model(report) && report.operations.empty()) {
      paragraphs.push_back(what_is_left(report, model));
    }
  }
  return paragraphs;
}

}  // namespace gfxcheck
