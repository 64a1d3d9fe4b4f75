#include "report/report.hpp"

#include <algorithm>

namespace gfxcheck {

std::string_view name_of(Origin origin) {
  return origin == Origin::community ? "community" : "runner";
}

size_t Report::count(Status status) const {
  return std::ranges::count(cases, status, &CaseResult::status);
}

Findings Report::all_findings() const {
  Findings findings = is_audit && audit ? audit->all_findings() : warnings;
  for (const CaseResult& result : cases) {
    findings.insert(findings.end(), result.findings.begin(), result.findings.end());
  }
  return findings;
}

bool Report::has_independent_golden(const CaseResult& result) const {
  const auto model = std::ranges::find(models, result.model, &ModelRecord::name);
  if (model == models.end() || !model->golden_producer) {
    return true;
  }
  return model->golden_producer->kind == Producer::Kind::builtin
             ? !engine.is_control || result.device != cpu_device
             : model->golden_producer->sha256 != engine.sha256;
}

std::string_view name_of(English english) {
  constexpr std::array<std::string_view, 3> names{"unknown", "good", "bad"};
  return names.at(static_cast<size_t>(english));
}

bool Report::on_software() const {
  return std::ranges::any_of(devices, &DeviceRecord::imitates_gpu);
}

DeviceKind Report::kind_of_devices(const std::string& names) const {
  DeviceKind weakest = names.empty() ? DeviceKind::unknown : DeviceKind::hardware;
  for (const std::string& name : split(names, ",")) {
    const auto device = std::ranges::find(devices, name, &DeviceRecord::name);
    weakest = std::max(weakest, device != devices.end() ? device->kind : DeviceKind::unknown);
  }
  return weakest;
}

}  // namespace gfxcheck
