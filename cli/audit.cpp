#include "diagnosis/audit/audit.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "dashboards/terminal_audit.hpp"
#include "host/amd_gpus.hpp"
#include "host/machine.hpp"
#include "host/runtime.hpp"

namespace gfxcheck::cli {

ExitCode audit_files(const AuditArguments& arguments) {
  audit::Request request{
      .machine_targets = effective_targets(find_amd_gpus(machine_root()), current_environment()),
      .policy = arguments.policy.empty() ? audit::Policy() : audit::Policy::load(arguments.policy),
      .places = {.system = system_library_folders(machine_root())}};
  request.targets = expand_targets(arguments.targets, request.policy.families);
  if (!arguments.rocm.empty()) {
    request.places.named = rocm_library_folders(arguments.rocm);
  }
  const Cache cache = Cache::of_user();
  std::vector<audit::Package> packages;
  packages.reserve(arguments.inputs.size());
  for (const std::string& input : arguments.inputs) {
    packages.push_back(audit::Package::open(input, cache));
  }
  const audit::Audit audit = audit::run_audit(std::move(packages), request);
  fmt::print("{}", arguments.json ? json_text(audit::audit_json(audit)) : terminal_audit(audit));
  return exit_code_of(audit.verdict());
}

}  // namespace gfxcheck::cli
