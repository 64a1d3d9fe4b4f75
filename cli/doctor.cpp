#include "diagnosis/doctor.hpp"

#include "cli/commands.hpp"
#include "dashboards/terminal_doctor.hpp"

namespace gfxcheck::cli {

ExitCode doctor(const DoctorArguments& arguments) {
  const Inventory inventory =
      take_inventory(machine_root(), environment_of(arguments.runtime), arguments.timeout);
  const Findings findings = diagnose(inventory);
  fmt::print("{}", arguments.json ? doctor_json(inventory, findings) : terminal_doctor(inventory, findings));
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
