#include "validation/check_record.hpp"

#include "diagnosis/logs/log_reader.hpp"
#include "validation/build_audit.hpp"
#include "validation/operation_coverage.hpp"

namespace gfxcheck {

void CheckRecord::case_awaited(const CaseResult& blank) {
  progress_.case_started(blank, report.cases.size() + 1, total_cases);
}

void CheckRecord::case_ended(CaseResult result) {
  warn_of_blind_spots();
  if (result.evidence) {
    result.evidence->device_kind = report.kind_of_devices(result.device);
    result.evidence->has_independent_golden = report.has_independent_golden(result);
  }
  if (report.audit) {
    link_to_audit(*report.audit, result);
  }
  add_to_coverage(result, report.models);
  folder_.keep_log(result);
  progress_.case_ended(result);
  report.cases.push_back(std::move(result));
  if (report.cases.back().status == Status::fail && report.count(Status::fail) == 1) {
    save();
  }
  still_waiting();
}

// To write a long report after every case would take longer than the cases do.
void CheckRecord::still_waiting() {
  constexpr double pause_for_each_second_of_saving = 20;
  if (saved_cases_ < report.cases.size() &&
      since_save_.seconds() > pause_for_each_second_of_saving * seconds_to_save_) {
    save();
  }
}

void CheckRecord::warn(const std::string& kind, const std::string& message, const std::string& remedy) {
  append(report.warnings, {warning(kind, message, remedy)});
}

void CheckRecord::warn_of_blind_spots() {
  for (const std::string& blind_spot : engine_.blind_spots()) {
    warn(finding_class::weak_evidence, blind_spot);
  }
}

void CheckRecord::add_kernel_messages(CaseResult& result) {
  const std::scoped_lock lock(kernel_log_mutex_);
  const Findings messages = read_log(kernel_log_.new_lines());
  // Another program may have caused one, so such a message alone fails no case.
  append(result.findings, result.status == Status::fail ? messages : as_warnings(messages));
}

void CheckRecord::save() {
  const Stopwatch saving;
  report.seconds = since_start_.seconds();
  folder_.save(report);
  saved_cases_ = report.cases.size();
  seconds_to_save_ = saving.seconds();
  since_save_.restart();
}

}  // namespace gfxcheck
