#include "support/cgroup_memory.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

namespace gfxcheck {
namespace {

struct CgroupVersion {
  const char* line_in_proc;
  const char* mount;
  const char* limit_file;
  const char* usage_file;
  // The files' pages that the kernel would drop first. The usage counts them.
  const char* reclaimable_line;
};

constexpr std::array cgroup_versions{
    CgroupVersion{R"((?m)^0::/(.*)$)", "sys/fs/cgroup", "memory.max", "memory.current",
                  R"((?m)^inactive_file (\d+))"},
    CgroupVersion{R"((?m)^\d+:[^:]*\bmemory\b[^:]*:/(.*)$)", "sys/fs/cgroup/memory", "memory.limit_in_bytes",
                  "memory.usage_in_bytes", R"((?m)^total_inactive_file (\d+))"}};

template <class T>
std::optional<T> value_in(const fs::path& file, const char* pattern) {
  std::string text;
  std::getline(std::ifstream(file), text, '\0');
  T value{};
  return RE2::PartialMatch(text, pattern, &value) ? std::optional(value) : std::nullopt;
}

std::optional<uint64_t> memory_left_in(const fs::path& group, const CgroupVersion& version) {
  const auto limit = value_in<uint64_t>(group / version.limit_file, R"(^(\d+))");
  if (!limit) {
    return std::nullopt;
  }
  uint64_t used = value_in<uint64_t>(group / version.usage_file, R"(^(\d+))").value_or(0);
  used -= std::min(used, value_in<uint64_t>(group / "memory.stat", version.reclaimable_line).value_or(0));
  return *limit - std::min(*limit, used);
}

}  // namespace

std::optional<uint64_t> memory_left_in_cgroups(const fs::path& root) {
  std::optional<uint64_t> least;
  for (const CgroupVersion& version : cgroup_versions) {
    const auto own = value_in<std::string>(root / "proc/self/cgroup", version.line_in_proc);
    // Each group above this one may have a limit too.
    for (fs::path group = own.value_or(""); own; group = group.parent_path()) {
      if (const auto left = memory_left_in(root / version.mount / group, version)) {
        least = std::min(*left, least.value_or(*left));
      }
      if (!group.has_relative_path()) {
        break;
      }
    }
  }
  return least;
}

}  // namespace gfxcheck
