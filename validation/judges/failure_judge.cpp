#include "validation/judges/failure_judge.hpp"

#include <algorithm>

#include "diagnosis/logs/log_reader.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

bool skip_if_refused(const Findings& causes, CaseResult& result) {
  const auto refusal = std::ranges::find_if(causes, [](const Finding& cause) {
    return cause.kind == finding_class::unsupported_model || cause.kind == finding_class::unsupported_setting;
  });
  if (refusal == causes.end()) {
    return false;
  }
  skip(result, skip_reason::unsupported, refusal->message);
  append(result.findings, as_warnings({*refusal}));
  return true;
}

std::vector<std::string> last_lines(const std::string& log) {
  std::vector<std::string> lines = split(log, "\r\n");
  lines.erase(lines.begin(), lines.end() - std::min<ptrdiff_t>(2, std::ssize(lines)));
  return lines;
}

// Earlier in a log, "no device" may be about a back end that was never wanted.
Findings device_lost_in_last_words(const std::string& log) {
  const std::vector<std::string> lines = last_lines(log);
  LogReader reader;
  reader.feed(lines.empty() ? "" : lines.back());
  Findings findings = reader.finish().findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.kind != finding_class::no_device; });
  return findings;
}

}  // namespace

bool is_illegal_instruction(const std::string& ending) {
  return contains(ending, "by signal 4 ") || contains(lower_case(ending), "0xc000001d");
}

void skip(CaseResult& result, std::string reason, std::string detail) {
  result.status = Status::skip;
  result.reason = std::move(reason);
  result.detail = std::move(detail);
}

void judge_failure(const Failure& failure, CaseResult& result) {
  const bool already_wrong = has_fault(result.findings);
  const std::string sentence = fmt::format("The engine {}.", failure.detail);
  const Findings causes = read_log(failure.log);
  result.log = failure.log;
  result.status = already_wrong ? Status::fail : Status::error;
  if (failure.kind == Failure::Kind::harness || failure.kind == Failure::Kind::unsupported) {
    result.detail = sentence;
    if (failure.kind != Failure::Kind::harness && !already_wrong) {
      skip(result, skip_reason::unsupported, sentence);
    }
    return;
  }
  if (!already_wrong && skip_if_refused(causes, result)) {
    return;
  }
  result.status = Status::fail;
  append(result.findings, causes);
  // A known cause says more than "it crashed" does.
  const bool hung = failure.kind == Failure::Kind::timed_out;
  if (const Findings lost = hung || has_fault(causes) ? Findings() : device_lost_in_last_words(failure.log);
      !lost.empty()) {
    append(result.findings, lost);
  } else if (hung || !has_fault(causes)) {
    const char* crash_remedy = is_illegal_instruction(failure.detail) ? other_cpu_remedy : "";
    result.findings.push_back(
        {hung ? finding_class::timeout : finding_class::crash, "the engine " + failure.detail,
         hung ? "If the machine is only slow, raise --timeout." : crash_remedy, last_lines(failure.log)});
  }
}

void judge_reference_failure(const Failure& failure, CaseResult& result) {
  result.log = failure.log;
  if (failure.kind == Failure::Kind::unsupported) {
    skip(result, skip_reason::unsupported, fmt::format("The reference {}.", failure.detail));
  } else if (!skip_if_refused(read_log(failure.log), result)) {
    result.status = Status::error;
    result.detail = fmt::format(
        "There is no golden: the reference {}. Check the model file, or name another build with --reference.",
        failure.detail);
  }
}

}  // namespace gfxcheck
