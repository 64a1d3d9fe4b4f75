#include "support/files.hpp"
#include "support/process_activity.hpp"
#include "support/text.hpp"

namespace gfxcheck {

Activity group_activity(int group) {
  Activity total;
  for (const fs::path& process : list_folder("/proc")) {
    std::string line;
    std::getline(std::ifstream(process / "stat"), line);
    // The command's name may hold anything, so count from its closing bracket. See proc_pid_stat(5).
    const std::vector<std::string> fields = split(line.substr(line.rfind(')') + 1), " ");
    constexpr size_t first_field = 3;
    if (fields.size() < 15 || fields[5 - first_field] != std::to_string(group)) {
      continue;
    }
    const auto field = [&](size_t number) { return std::stoull(fields[number - first_field]); };
    total.page_faults += field(10) + field(12);
    total.processor_ticks += field(14) + field(15);
  }
  return total;
}

}  // namespace gfxcheck
