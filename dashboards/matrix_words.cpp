#include "dashboards/matrix_words.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gfxcheck {
namespace {

std::string without_full_stop(const std::string& sentence) {
  return sentence.substr(0, sentence.find_last_not_of('.') + 1);
}

}  // namespace

std::string change_line(const Difference& change) {
  const auto shown = [&](const std::string& value) {
    return value.empty() ? "none" : fmt::format("{:.{}}", value, change.name == "build" ? 12 : 200);
  };
  return fmt::format("Changed: {}, from {} to {}", change.name, shown(change.before), shown(change.after));
}

std::string bisection_line(const BisectionRecord& bisection) {
  Lines names;
  for (const TriedCandidate& suspect : bisection.suspects) {
    names.push_back(trim(suspect.name + " " + suspect.subject));
  }
  return fmt::format("First bad: {}. Last good: {}.", join(names, ", or "), bisection.before.name);
}

std::string words_for(CellStatus status) {
  return status == CellStatus::audited ? "audited, not run" : replace_all(name_of(status), "-", " ");
}

std::string verdict_word(const MatrixResult& result) {
  if (result.verdict() == Verdict::pass) {
    return "PASS";
  }
  if (result.is_gate) {
    return "BLOCKED";
  }
  return result.verdict() == Verdict::fail ? "FAIL" : "NO VERDICT";
}

std::string tally_of(const MatrixResult& result) {
  std::map<CellStatus, size_t> counts;
  size_t required = 0;
  for (const CellResult& cell : result.cells) {
    if (cell.required) {
      ++counts[cell.status];
      ++required;
    }
  }
  Lines parts;
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, words_for(status)));
  }
  const size_t others = result.cells.size() - required;
  return fmt::format("{}{}{}{}", counted(required, result.is_gate ? "required cell" : "cell"),
                     parts.empty() ? "" : ": ", join(parts, "; "),
                     others == 0 ? ""
                                 : fmt::format(". {} more {}", others,
                                               result.is_gate ? "not required" : "for other machines"));
}

std::string loaded_by(const CellResult& cell) {
  Lines parts;
  for (const std::string name : {"label", "device", "driver", "rocm"}) {
    if (const auto fact = cell.facts.find(name); fact != cell.facts.end() && !fact->second.empty()) {
      parts.push_back((name == "rocm" ? "ROCm " : "") + fact->second);
    }
  }
  return join(parts, ", ");
}

Lines caveats_of(const MatrixResult& result) {
  Lines lines = result.notices;
  for (const auto& [engine, targets] : result.untested_targets) {
    lines.push_back(fmt::format("{} has not been run on: {}.", engine, join(targets, ", ")));
  }
  if (std::ranges::any_of(result.cells, [](const CellResult& cell) {
        return !is_gpu_target(cell.names.target) && verdict_of(cell.status) == Verdict::pass;
      })) {
    lines.emplace_back("The software target says nothing about hardware.");
  }
  for (const CellResult& cell : result.cells) {
    if (cell.required && verdict_of(cell.status) == Verdict::pass && !cell.weak_evidence.empty()) {
      lines.push_back(fmt::format("{} has weak evidence. {}", cell.names.id, join(cell.weak_evidence, " ")));
    }
  }
  for (const std::string& message : result.unreadable) {
    lines.push_back("A file that may hold a failure can't be read, so nothing can pass: " + message);
  }
  std::ranges::transform(result.newer_failures, std::back_inserter(lines), &NewerFailure::message);
  return lines;
}

Lines summary_of(const CellNews& news) {
  constexpr size_t most_of_a_kind = 5;
  const CellHistory& history = news.history;
  Lines lines;
  std::map<CaseChange::Kind, size_t> seen;
  for (const CaseChange& change : history.cases) {
    const size_t total = std::ranges::count(history.cases, change.kind, &CaseChange::kind);
    if (++seen[change.kind] <= most_of_a_kind) {
      lines.push_back(fmt::format(
          "{}: {}, {}{}", name_of(change.kind), change.failure.id, without_full_stop(change.failure.message),
          change.kind == CaseChange::Kind::old_failure ? ", since " + change.since : ""));
    } else if (seen[change.kind] == total) {
      lines.push_back(fmt::format("{}: {} more", name_of(change.kind), total - most_of_a_kind));
    }
  }
  for (const Slowdown& slowdown : history.slowdowns) {
    lines.push_back(fmt::format("slower: {}, {:.4g} tokens a second where {:.4g} is usual", slowdown.rate,
                                slowdown.now, slowdown.usual));
  }
  if (history.has(CaseChange::Kind::new_failure) || history.last_pass) {
    lines.push_back(history.last_pass ? "Last passed: " + history.last_pass->started : no_stored_pass);
  }
  std::ranges::transform(history.changed, std::back_inserter(lines), change_line);
  if (news.bisection || !news.problem.empty()) {
    lines.push_back(news.bisection ? bisection_line(*news.bisection) : "Not bisected: " + news.problem);
  }
  return lines;
}

}  // namespace gfxcheck
