#pragma once

#include <map>
#include <optional>
#include <string>

#include "report/policy.hpp"

namespace gfxcheck {

// What a gate and a history keep of a report: the policy's judgement, and the facts that say what was tested.
// It is made only by summarise().
struct RunSummary {
  std::string path;
  std::string started;
  Judgement judgement;
  bool is_audit = false;
  bool complete = false;
  // The run was made with --only, and not with the "only" of its matrix file.
  bool partial = false;
  bool community = false;
  std::string suite;
  std::optional<CellRecord> cell;
  // The weakest kind among the run's devices. `unknown` if it had none.
  DeviceKind device_kind = DeviceKind::unknown;
  // The gfx target of each device, or the targets that an audit was about.
  Words targets;
  Words inherited_variables;
  Words weak_evidence;
  // All that may bear on the results, such as the build and the driver, by name.
  Facts facts;
  // The digest that `check` gives a build. It covers only the programs and libraries.
  std::string programs_sha256;
  // The Vulkan drivers and ROCm versions on the machine. A run that found no device has only these to go by.
  std::string installed_drivers;
  // In tokens a second, by case, phase and depth.
  std::map<std::string, double> rates;

  // These are empty if the report does not have them.
  const std::string& fact(const std::string& name) const;
  const std::string& cell_id() const;
  const Facts& sources() const;

  Verdict verdict() const { return judgement.verdict; }
  const std::vector<JudgedCase>& cases() const { return judgement.cases; }
};

RunSummary summarise(const Report& report, std::string path);

// For an index that keeps summaries. Only the same version of gfxcheck reads them back.
std::string pack_summary(const RunSummary& run);
RunSummary unpack_summary(const std::string& packed);

}  // namespace gfxcheck
