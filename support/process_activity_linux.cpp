#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "support/process_activity.hpp"

namespace gfxcheck {

Activity group_activity(int group) {
  Activity total;
  std::error_code unreadable;
  for (const auto& process : std::filesystem::directory_iterator("/proc", unreadable)) {
    std::string line;
    std::getline(std::ifstream(process.path() / "stat"), line);
    // The command's name may hold anything, so count from its closing bracket. See proc_pid_stat(5).
    std::istringstream after_name(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(after_name), {});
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

std::set<std::filesystem::path> libraries_of_process(int process) {
  std::set<std::filesystem::path> files;
  std::ifstream maps("/proc/" + std::to_string(process) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    const size_t path = line.find('/');
    if (line.find(" r-xp ") < path && line.find(".so", path) != std::string::npos) {
      files.emplace(line.substr(path));
    }
  }
  return files;
}

}  // namespace gfxcheck
