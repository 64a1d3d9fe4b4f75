#include <gmock/gmock.h>

#include "support/cgroup_memory.hpp"

namespace gfxcheck {
namespace {

void write_text(const fs::path& file, std::string_view text) {
  write_file(file, bytes_of(text));
}

TEST(Leftovers, OnlyThoseOfDeadRunsAreRemoved) {
  const TemporaryFolder parent;
  const TemporaryFolder live(parent.path());
  write_text(parent.path() / ".partial-0123456789abcdef/log", "of a killed run");
  write_text(parent.path() / ".partial-0123456789abcdef.lock", "");
  const fs::path being_written = parent.path() / ".partial-1111111111111111";
  const fs::path old = parent.path() / ".partial-2222222222222222";
  const fs::path foreign = parent.path() / ".partial-download";
  for (const fs::path& file : {being_written, old, foreign}) {
    write_text(file, "");
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::days(file == being_written ? 0 : 30));
  }
  remove_leftovers(parent.path());
  EXPECT_THAT(
      list_folder(parent.path()),
      testing::UnorderedElementsAre(live.path(), live.path().string() + ".lock", being_written, foreign));
}

TEST(Cgroups, TheTightestLimitAboveAProcessCounts) {
  const TemporaryFolder root;
  const fs::path groups = root.path() / "sys/fs/cgroup";
  write_text(root.path() / "proc/self/cgroup", "0::/slurm/job_7\n");
  write_text(groups / "slurm/job_7/memory.max", "max\n");
  EXPECT_EQ(memory_left_in_cgroups(root.path()), std::nullopt);
  write_text(groups / "slurm/memory.max", "1000\n");
  write_text(groups / "slurm/memory.current", "700\n");
  write_text(groups / "slurm/memory.stat", "anon 500\nactive_file 50\ninactive_file 150\n");
  write_text(groups / "memory.max", "9000\n");
  EXPECT_EQ(memory_left_in_cgroups(root.path()), 450U);
}

TEST(Cgroups, TheFirstVersionIsReadToo) {
  const TemporaryFolder root;
  // A container sees its own group as the top one.
  write_text(root.path() / "proc/self/cgroup", "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n");
  write_text(root.path() / "sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n");
  write_text(root.path() / "sys/fs/cgroup/memory/memory.usage_in_bytes", "1200\n");
  EXPECT_EQ(memory_left_in_cgroups(root.path()), 0U);
}

}  // namespace
}  // namespace gfxcheck
