#pragma once

#include "diagnosis/doctor.hpp"
#include "report/report_folder.hpp"
#include "support/stopwatch.hpp"
#include "validation/case_queue.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// A check's report while it grows. It is saved as it goes, since a faulty GPU can take the machine down.
class CheckRecord : public CaseQueue::Listener {
public:
  CheckRecord(Report start, const fs::path& out, const Engine& engine, Progress& progress)
      : report(std::move(start)), engine_(engine), progress_(progress), folder_(out) {}

  void case_awaited(const CaseResult& blank) override;
  void case_ended(CaseResult result) override;
  void still_waiting() override;

  void warn(const std::string& kind, const std::string& message, const std::string& remedy = {});
  void warn_of_blind_spots();
  // Adds what the Linux kernel has logged since the last call. Any thread may call it.
  void add_kernel_messages(CaseResult& result);
  void save();

  Report report;
  size_t total_cases = 0;

private:
  const Engine& engine_;
  Progress& progress_;
  ReportFolder folder_;
  Stopwatch since_start_;
  Stopwatch since_save_;
  double seconds_to_save_ = 0;
  size_t saved_cases_ = 0;
  std::mutex kernel_log_mutex_;
  KernelLog kernel_log_{machine_root()};
};

}  // namespace gfxcheck
