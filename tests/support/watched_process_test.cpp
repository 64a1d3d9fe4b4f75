#include "support/watched_process.hpp"

#include <csignal>

#include "fixtures.hpp"

namespace gfxcheck {
namespace {

std::optional<Exit> run_shell(const std::string& spec, Timeout timeout = {}) {
  const TemporaryFolder folder;
  return WatchedProcess({"/bin/sh", {"-c", spec}, current_environment(), folder.path() / "log"}, timeout)
      .wait();
}

TEST(WatchedProcess, TellsAStatusFromASignal) {
  EXPECT_EQ(run_shell("exit 3")->number, 3);
  const std::optional<Exit> killed = run_shell("kill -KILL $$");
  EXPECT_EQ(killed->kind, Exit::Kind::signal);
  EXPECT_EQ(killed->number, SIGKILL);
}

TEST(WatchedProcess, GivesUpOnAChildThatSleepsOrSpins) {
  EXPECT_FALSE(run_shell("sleep 1000", {.idle_seconds = 0.2}));
  EXPECT_FALSE(run_shell("while :; do :; done", {.idle_seconds = 0.2}));
}

}  // namespace
}  // namespace gfxcheck
