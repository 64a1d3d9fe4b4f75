#include "report/policy.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "support/system.hpp"

namespace gfxcheck {
namespace {

JudgedCase skipped_case(const CaseResult& result, const char* reason, std::string message) {
  return {result.id(), Status::skip, {reason}, std::move(message), true};
}

bool is_proven(const CaseResult& result) {
  if (!result.evidence) {
    return false;
  }
  const std::optional<double>& share = result.evidence->share;
  return share ? *share > 0 : result.model == probe_cases || result.evidence->proof == Proof::unrecorded;
}

JudgedCase judge_recorded_pass(const CaseResult& result) {
  // Such a case is about the engine's files, so it has no device and no logits.
  if (result.model == engine_cases) {
    return {result.id(), Status::pass};
  }
  if (result.model != probe_cases && !result.has_comparisons()) {
    return skipped_case(result, skip_reason::unproven,
                        "The report holds no logits or text that were compared.");
  }
  if (!is_proven(result)) {
    return skipped_case(result, skip_reason::unproven,
                        "Nothing shows that the device multiplied by any layer's weights.");
  }
  if (!std::ranges::all_of(result.phases, [](const PhaseResult& phase) {
        return can_tell_garbage(phase.error_limit.value_or(0));
      })) {
    return skipped_case(result, skip_reason::too_noisy, "Its limits are so wide that garbage would pass.");
  }
  return {result.id(), Status::pass};
}

Verdict verdict_from(const Judgement& judgement) {
  if (std::ranges::count(judgement.cases, Status::fail, &JudgedCase::status) != 0) {
    return Verdict::fail;
  }
  return judgement.gaps.empty() && std::ranges::none_of(judgement.cases, &JudgedCase::blocks)
             ? Verdict::pass
             : Verdict::untested;
}

class ReportJudge {
public:
  explicit ReportJudge(const Report& report) : report_(report) {
    if (report.plan) {
      for (const std::string& id : report.plan->run) {
        ++owed_[id];
      }
      for (const std::string& id : report.plan->not_applicable) {
        ++may_skip_[id];
      }
    }
  }

  Judgement judge_check() && {
    result_.cases.reserve(report_.cases.size());
    for (const CaseResult& each : report_.cases) {
      result_.cases.push_back(judge_case(each));
    }
    excuse_cases_not_reached();
    if (report_.complete) {
      require_planned_cases();
      require_what_was_asked();
      require_own_prompts();
      require_operations();
    }
    return std::move(*this).conclude();
  }

  Judgement judge_audit() && {
    const audit::Audit audit = report_.audit.value_or(audit::Audit());
    const CaseResult whole{.findings = audit.all_findings()};
    const bool runs_somewhere = std::ranges::any_of(audit.packages, [](const audit::PackageAudit& package) {
      return std::ranges::any_of(package.targets,
                                 [&](const audit::TargetAnswer& answer) { return package.runs_on(answer); });
    });
    JudgedCase only{std::string(audit_case), Status::pass};
    if (audit.verdict() == Verdict::fail) {
      only = {only.id, Status::fail, classes_of(whole.findings, Severity::fault), summary_of(whole), true};
    } else if (audit.verdict() == Verdict::untested || !runs_somewhere) {
      only = {only.id,
              Status::error,
              {},
              "The build has no HIP code that an audit could judge. Give a HIP build, or exclude the cell.",
              true};
    }
    result_.cases = {only};
    return std::move(*this).conclude();
  }

private:
  JudgedCase judge_case(const CaseResult& result) {
    const std::string id = result.id();
    if (result.status == Status::skip && result.reason == skip_reason::not_applicable &&
        !has_fault(result.findings) && may_skip_[id]-- > 0) {
      return {id, Status::skip, {result.reason}, result.detail};
    }
    --owed_[id];
    if (result.status == Status::fail || has_fault(result.findings)) {
      return {id, Status::fail, classes_of(result.findings, Severity::fault), summary_of(result), true};
    }
    if (result.status == Status::pass) {
      return judge_recorded_pass(result);
    }
    if (result.status == Status::error) {
      return {id, Status::error, {}, result.detail, true};
    }
    if (result.reason == skip_reason::not_applicable) {
      return skipped_case(result, skip_reason::unsupported,
                          trim("The case was planned, but it did not run. " + result.detail));
    }
    return {id, Status::skip, {result.reason}, result.detail, true};
  }

  // A case that a failure of its model kept from running stands or falls with that failure.
  void excuse_cases_not_reached() {
    std::set<std::string> failed_models;
    for (size_t index = 0; index < report_.cases.size(); ++index) {
      JudgedCase& judged = result_.cases[index];
      if (judged.status == Status::fail) {
        failed_models.insert(report_.cases[index].model);
      } else if (judged.classes == Words{skip_reason::not_reached} &&
                 failed_models.contains(report_.cases[index].model)) {
        judged.blocks = false;
      }
    }
  }

  void require_planned_cases() {
    Words missing;
    for (const auto& [id, count] : owed_) {
      if (count > 0) {
        missing.push_back(id);
      }
    }
    if (!missing.empty()) {
      result_.gaps.push_back(fmt::format("The report lacks {}, such as {}. Run the check again.",
                                         counted(missing.size(), "planned case"), missing.front()));
    }
    if (!report_.plan && std::ranges::count(result_.cases, Status::pass, &JudgedCase::status) != 0) {
      result_.gaps.emplace_back("The report does not say which cases were planned. Run the check again.");
    }
  }

  // Whether some of those cases passed with output compared, or will say themselves why the run can't pass.
  template <class Filter>
  bool is_answered(const Filter& is_among) const {
    for (size_t index = 0; index < report_.cases.size(); ++index) {
      const CaseResult& result = report_.cases[index];
      const JudgedCase& judged = result_.cases[index];
      // Probes alone answer only a user who asked for them.
      const bool tests_output =
          result.model != engine_cases && (result.model != probe_cases || !report_.only.empty());
      if (((judged.status == Status::pass && tests_output) || judged.blocks) && is_among(result)) {
        return true;
      }
    }
    return false;
  }

  void require_what_was_asked() {
    if (!is_answered([](const CaseResult&) { return true; })) {
      result_.gaps.emplace_back("No case was judged.");
      return;
    }
    // The run ended before it had devices and models, and the case that ended it says why.
    if (!report_.plan) {
      return;
    }
    for (const ModelRecord& model : report_.models) {
      if (!model.is_canary &&
          !is_answered([&](const CaseResult& result) { return result.model == model.name; })) {
        result_.gaps.push_back(fmt::format("No case of the model {} was judged.", model.name));
      }
    }
    for (const DeviceRecord& device : report_.devices) {
      if (!is_answered([&](const CaseResult& result) {
            return std::ranges::count(split(result.device, ","), device.name) != 0;
          })) {
        result_.gaps.push_back(fmt::format("No case was judged on {}.", device.name));
      }
    }
    for (const std::string& glob : report_.only) {
      if (!is_about_start(glob) &&
          !is_answered([&](const CaseResult& result) { return selects_case(glob, result.id()); })) {
        result_.gaps.push_back(fmt::format("No case that --only {} chooses was judged.", shell_quote(glob)));
      }
    }
  }

  void require_own_prompts() {
    std::set<std::string> models;
    for (const CaseResult& prompted : report_.cases) {
      if (prompted.is_own_prompt() && models.insert(prompted.model).second &&
          !is_answered([&](const CaseResult& result) {
            return result.model == prompted.model && result.is_own_prompt();
          })) {
        result_.gaps.push_back(fmt::format("Your prompt was not checked on {}.", prompted.model));
      }
    }
  }

  // The plan only foresees what a case reaches. Where the engine tells what ran, that decides.
  void require_operations() {
    Words reached;
    for (const ModelRecord& model :
         report_.operations.empty() ? std::vector<ModelRecord>() : report_.models) {
      for (const auto& [device, operations] : model.operations) {
        reached.insert(reached.end(), operations.begin(), operations.end());
      }
    }
    for (const std::string& wanted : report_.operations) {
      if (!reached.empty() && std::ranges::none_of(reached, [&](const std::string& operation) {
            return selects_operation(wanted, operation);
          })) {
        result_.gaps.push_back(fmt::format("This build ran no {} on the device in any judged case.", wanted));
      }
    }
  }

  // The cases about an engine's start and files come with every run, and most are listed only when they fail.
  static bool is_about_start(const std::string& glob) {
    return glob.starts_with(std::string(engine_cases) + "/") ||
           glob.ends_with(std::string("/") + screening_scenario);
  }

  // A stored report is never judged better than its writer judged it.
  void respect_stored_verdict(const DocumentHeader& stored) {
    const bool has_failure = std::ranges::count(result_.cases, Status::fail, &JudgedCase::status) != 0;
    if (stored.verdict == Verdict::fail && !has_failure) {
      result_.cases.push_back({std::string(engine_cases) + "/report", Status::fail, stored.faults,
                               "The report says that the run failed, but it does not hold the failing case.",
                               true});
    } else if (stored.verdict == Verdict::untested && result_.gaps.empty() &&
               std::ranges::none_of(result_.cases, &JudgedCase::blocks)) {
      result_.gaps.emplace_back("The report says that the run came to no verdict.");
    }
  }

  Judgement conclude() && {
    if (!report_.complete) {
      result_.gaps.emplace_back("The run did not end. Run it again.");
    }
    if (report_.stored_header) {
      respect_stored_verdict(*report_.stored_header);
    }
    result_.verdict = verdict_from(result_);
    return std::move(result_);
  }

  const Report& report_;
  Judgement result_;
  // By a case's id: how many more times the plan wants it run, and how many more times it may be not
  // applicable.
  std::map<std::string, int> owed_;
  std::map<std::string, int> may_skip_;
};

}  // namespace

Judgement judge(const Report& report) {
  return report.is_audit ? ReportJudge(report).judge_audit() : ReportJudge(report).judge_check();
}

Judgement judge_on_device(const Report& report, const std::string& device) {
  Judgement judgement = judge(report);
  size_t index = 0;
  std::erase_if(judgement.cases, [&](const JudgedCase&) {
    const Words devices = index < report.cases.size() ? split(report.cases[index++].device, ",") : Words();
    return !devices.empty() && std::ranges::count(devices, device) == 0;
  });
  judgement.verdict = verdict_from(judgement);
  return judgement;
}

std::string why_no_verdict(const Judgement& judgement) {
  Words sentences = judgement.gaps;
  if (const size_t unjudged = std::ranges::count_if(judgement.cases, &JudgedCase::blocks); unjudged > 0) {
    sentences.insert(sentences.begin(),
                     fmt::format("A pass needs every planned case, and {} could not be judged.", unjudged));
  }
  return join(sentences, " ");
}

bool selects_operation(const std::string& wanted, const std::string& operation) {
  const Words asked = split(lower_case(wanted), ":");
  const Words parts = split(lower_case(operation), " ,");
  return !asked.empty() && !parts.empty() && asked.front() == parts.front() &&
         std::ranges::count(parts, asked.back()) != 0;
}

bool selects_case(const std::string& glob, const std::string& id) {
  return glob == id || matches_glob(glob, id);
}

}  // namespace gfxcheck
