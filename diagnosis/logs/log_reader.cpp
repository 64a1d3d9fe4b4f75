#include "diagnosis/logs/log_reader.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "report/json_values.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

using Role = Signature::Role;

constexpr uint64_t symptom_reach = 30;
constexpr size_t most_evidence = 3;
constexpr size_t longest_line = size_t{1} << 16U;
// Longer than any match, so that none is lost where an overlong line is cut.
constexpr size_t overlap = 1024;

std::string without_terminal_codes(std::string_view line) {
  static const RE2 code(R"(\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07?|\(B))", RE2::Latin1);
  std::string plain(line);
  std::erase(plain, '\0');
  RE2::GlobalReplace(&plain, code, "");
  return plain;
}

// What is survivable in one line is the cause in another: "ROCm error: no ROCm-capable device is detected".
bool shows_failure(const std::vector<PatternMatch>& matches) {
  return std::ranges::any_of(matches, [](const PatternMatch& match) {
    return log_signatures()[match.signature].role >= Role::symptom;
  });
}

std::string excerpt(size_t signature, std::string_view line) {
  constexpr size_t longest = 400;
  constexpr size_t lead = 80;
  return trim(line.size() <= longest
                  ? line
                  : line.substr(std::max(match_position(signature, line), lead) - lead, longest));
}

}  // namespace

void LogReader::feed(std::string_view piece) {
  // Progress bars end their lines with a carriage return alone.
  for (size_t newline = piece.find('\n'); !piece.empty();) {
    const size_t end = std::min({newline, piece.substr(0, newline).find('\r'), piece.size()});
    unfinished_line_.append(piece.substr(0, end));
    if (end == piece.size()) {
      break;
    }
    read_line(unfinished_line_);
    unfinished_line_.clear();
    piece.remove_prefix(end + 1);
    newline = end == newline ? piece.find('\n') : newline - (newline == std::string_view::npos ? 0 : end + 1);
  }
  if (unfinished_line_.size() > longest_line) {
    read_line(unfinished_line_);
    unfinished_line_.erase(0, unfinished_line_.size() - overlap);
  }
}

void LogReader::read_line(std::string_view line) {
  std::string plain;
  if (line.find('\x1b') != std::string_view::npos || line.find('\0') != std::string_view::npos) {
    line = plain = without_terminal_codes(line);
  }
  // Logs that were joined have one in the middle.
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  line.remove_prefix(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (line.empty()) {
    return;
  }
  ++line_number_;
  keep_symptoms_before(line_number_ - std::min(line_number_, symptom_reach));
  gpus_.read(line);
  output_.read(line);
  std::vector<PatternMatch> matches = match_signatures(line);
  std::optional<Role> owner;
  for (const auto [index, field] : matches) {
    const Signature& signature = log_signatures()[index];
    if (field == PatternField::unless) {
      excused_[index] = true;
    }
    const bool in_place =
        signature.after.empty() ||
        std::ranges::count(previous_matches_, PatternMatch{index, PatternField::after}) != 0;
    if (field == PatternField::pattern && in_place &&
        (!owner || (owner == Role::survivable && signature.role == owner))) {
      owner = signature.role;
      see(index, signature.role == Role::survivable && shows_failure(matches) ? Role::cause : signature.role,
          line);
    }
  }
  previous_matches_ = std::move(matches);
}

void LogReader::see(size_t signature, Role role, std::string_view line) {
  const Sighting sighting{signature, line_number_, std::string(line)};
  if (role == Role::symptom) {
    if (!last_cause_ || line_number_ - *last_cause_ > symptom_reach) {
      recent_symptoms_.push_back(sighting);
    }
    return;
  }
  if (role == Role::cause) {
    last_cause_ = line_number_;
    recent_symptoms_.clear();
  }
  keep(sighting);
}

void LogReader::keep(const Sighting& sighting) {
  auto entry = std::ranges::find(evidence_, sighting.signature, [](const auto& each) { return each.first; });
  std::vector<std::string>& lines =
      (entry != evidence_.end() ? *entry
                                : evidence_.emplace_back(sighting.signature, std::vector<std::string>()))
          .second;
  if (lines.size() < most_evidence) {
    lines.push_back(excerpt(sighting.signature, sighting.line));
    const std::string& kind = log_signatures()[sighting.signature].kind;
    if (kind == finding_class::missing_code_object || kind == finding_class::missing_blas_kernels) {
      gpus_.read_fault(sighting.line);
    }
  }
}

void LogReader::keep_symptoms_before(uint64_t line_number) {
  for (; !recent_symptoms_.empty() && recent_symptoms_.front().line_number < line_number;
       recent_symptoms_.pop_front()) {
    keep(recent_symptoms_.front());
  }
}

Explanation LogReader::finish() {
  feed("\n");
  keep_symptoms_before(line_number_ + 1);
  const bool explained = last_cause_ || std::ranges::any_of(evidence_, [](const auto& entry) {
                           return log_signatures()[entry.first].role == Role::symptom;
                         });
  Findings findings;
  for (const auto& [index, lines] : evidence_) {
    const Signature& signature = log_signatures()[index];
    if (signature.role != Role::ending || !explained) {
      findings.push_back(
          {signature.kind, signature.cause, signature.remedy, lines,
           signature.role == Role::warning || excused_[index] ? Severity::warning : Severity::fault});
    }
  }
  append(findings, output_.finish());
  return {findings, gpus_.gpu()};
}

std::string to_json(const Explanation& explanation) {
  Json document = judgement_json("explain", explanation.verdict(), explanation.findings);
  document.update({{"gfx", text_or_null(explanation.gpu.gfx)},
                   {"gpu", text_or_null(explanation.gpu.name)},
                   {"findings", findings_json(explanation.findings)}});
  return json_text(document);
}

Findings read_log(std::string_view log) {
  using namespace finding_class;
  constexpr std::array<std::string_view, 6> known_better{crash,        timeout,   no_device,
                                                         cpu_fallback, gibberish, looping};
  LogReader reader;
  reader.feed(log);
  Findings findings = reader.finish().findings;
  std::erase_if(findings,
                [&](const Finding& finding) { return std::ranges::count(known_better, finding.kind) != 0; });
  return findings;
}

}  // namespace gfxcheck
