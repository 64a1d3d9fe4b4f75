#include "report/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/json_fields.hpp"
#include "report/policy.hpp"

namespace gfxcheck {
namespace {

using Change = CaseComparison::Change;

struct JudgedResult {
  CaseResult result;
  JudgedCase judged;
  std::string model_sha256;

  bool has_verdict() const { return judged.status == Status::pass || judged.status == Status::fail; }
};

std::vector<JudgedResult> judged_results(const Report& report) {
  std::vector<JudgedResult> results;
  for (const JudgedCase& judged : judge(report).cases) {
    // The policy may add a case of its own after the report's.
    const CaseResult result =
        results.size() < report.cases.size() ? report.cases[results.size()] : CaseResult();
    const auto model = std::ranges::find(report.models, result.model, &ModelRecord::name);
    results.push_back({result, judged, model != report.models.end() ? model->sha256 : ""});
  }
  return results;
}

// Smaller moves come with any change in the order of a sum.
bool has_moved(float before, float after) {
  return std::abs(after - before) > std::max(0.02F, 0.2F * std::min(before, after));
}

Change change_between(const JudgedResult* before, const JudgedResult& after) {
  const bool failed = before != nullptr && before->judged.status == Status::fail;
  if (after.judged.status == Status::fail) {
    return failed && std::ranges::all_of(after.judged.classes,
                                         [&](const std::string& kind) {
                                           return std::ranges::count(before->judged.classes, kind) != 0;
                                         })
               ? Change::still_fails
               : Change::newly_fails;
  }
  if (!after.has_verdict()) {
    return Change::no_longer_judged;
  }
  if (before == nullptr || failed) {
    return failed ? Change::fixed : Change::newly_judged;
  }
  const CaseResult& was = before->result;
  const CaseResult& now = after.result;
  if (!now.logits_sha256.empty() && now.logits_sha256 == was.logits_sha256) {
    return Change::bit_identical;
  }
  if (before->model_sha256 != after.model_sha256 || was.settings.kv != now.settings.kv) {
    return Change::other_inputs;
  }
  return has_moved(was.limit_used().value_or(0), now.limit_used().value_or(0)) ? Change::margin_moved
                                                                               : Change::alike;
}

}  // namespace

std::string_view name_of(Change change) {
  constexpr std::array<std::string_view, 9> names{"newly-fails",      "still-fails",  "fixed",
                                                  "no-longer-judged", "newly-judged", "margin-moved",
                                                  "bit-identical",    "alike",        "other-inputs"};
  return names.at(static_cast<size_t>(change));
}

std::vector<CaseComparison> compare_reports(const Report& first, const Report& second) {
  const bool by_device = first.devices.size() > 1 || second.devices.size() > 1;
  const auto key_of = [&](const JudgedResult& each) {
    return std::pair(each.judged.id, by_device ? each.result.device : "");
  };
  std::map<std::pair<std::string, std::string>, JudgedResult> unmatched;
  for (const JudgedResult& each : judged_results(first)) {
    if (each.has_verdict()) {
      unmatched.emplace(key_of(each), each);
    }
  }
  std::vector<CaseComparison> cases;
  for (const JudgedResult& after : judged_results(second)) {
    const auto found = unmatched.extract(key_of(after));
    const JudgedResult* before = found ? &found.mapped() : nullptr;
    if (before != nullptr || after.has_verdict()) {
      cases.push_back({after.judged.id, after.result.device, change_between(before, after),
                       after.judged.status == Status::fail ? after.judged.classes : Words(),
                       after.judged.message, before != nullptr ? before->result.limit_used() : std::nullopt,
                       after.result.limit_used()});
    }
  }
  for (const auto& [key, before] : unmatched) {
    cases.push_back({before.judged.id,
                     before.result.device,
                     Change::no_longer_judged,
                     {},
                     "The second report lacks it.",
                     before.result.limit_used()});
  }
  return cases;
}

bool has_new_failure(const std::vector<CaseComparison>& cases) {
  return std::ranges::count(cases, Change::newly_fails, &CaseComparison::change) != 0;
}

static void describe(JsonFields& fields, CaseComparison& compared) {
  fields.optional("id", compared.id);
  fields.optional("device", compared.device);
  fields.optional("change", Named{compared.change, Change::other_inputs});
  fields.optional("faults", compared.faults);
  fields.optional("message", compared.message);
  fields.optional("limit_used_before", compared.before);
  fields.optional("limit_used_after", compared.after);
}

std::string to_json(const std::vector<CaseComparison>& cases) {
  return json_text({{"format", 1},
                    {"command", "compare"},
                    {"new_failure", has_new_failure(cases)},
                    {"cases", as_json(cases)}});
}

}  // namespace gfxcheck
