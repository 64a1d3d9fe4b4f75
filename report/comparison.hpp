#pragma once

#include "report/report.hpp"

namespace gfxcheck {

// How one case differs between two reports.
struct CaseComparison {
  enum class Change {
    // It has a class of fault that it did not have.
    newly_fails,
    still_fails,
    fixed,
    // The first report judged it, and the second did not.
    no_longer_judged,
    newly_judged,
    // The rest pass in both.
    margin_moved,
    bit_identical,
    // Its margin stayed. Its logits differ, or a report has no digest of them.
    alike,
    // Its model or its settings differ, so its margins can't be compared.
    other_inputs,
  };
  std::string id;
  std::string device;
  Change change = Change::alike;
  // The faults of the second report, and its first finding or why it has no verdict.
  Words faults;
  std::string message;
  // The share of its limit that it used.
  std::optional<float> before;
  std::optional<float> after;
};

std::string_view name_of(CaseComparison::Change change);

// In the order of the second report. If each report has one device, the two may have different names.
std::vector<CaseComparison> compare_reports(const Report& first, const Report& second);

bool has_new_failure(const std::vector<CaseComparison>& cases);
std::string to_json(const std::vector<CaseComparison>& cases);

}  // namespace gfxcheck
