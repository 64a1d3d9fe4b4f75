#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#include <boost/version.hpp>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/group.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/start_dir.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
namespace process = boost::process;
#endif

#include "support/child_process.hpp"
#include "support/socket.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr double seconds_to_die = 2;

// Runs in the child, between fork and exec. Boost.Process has no options for these.
void prepare_child(int channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  if (channel >= 0) {
    fcntl(channel, F_SETFD, 0);
  }
}

process::child spawn(const Command& command, int channel, process::group& group) {
  auto environment = command.environment;
  if (channel >= 0) {
    environment[command.channel_variable] = std::to_string(channel);
  }
  // Not process::environment, whose look-up reads past the end of short entries.
  std::vector<std::string> entries;
  entries.reserve(environment.size());
  for (const auto& [name, value] : environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  std::vector<char*> entry_list(entries.size() + 1, nullptr);
  std::ranges::transform(entries, entry_list.begin(), [](std::string& entry) { return entry.data(); });
  write_file(command.log, {});
  // Boost.Process waits for the end of a pipe that another thread's child could inherit, and keep open.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  // Boost.Process ignores a failure to enter the folder, and fs::canonical reports one.
  const fs::path folder = command.working_folder.empty() ? "." : fs::canonical(command.working_folder);
  return process::child(
      process::exe = command.program.string(), process::args = command.arguments, group,
      process::start_dir = folder.string(),
      process::extend::on_setup = [&](auto& executor) { executor.env = entry_list.data(); },
      process::std_in<process::null, (process::std_out & process::std_err)> command.log.string(),
      process::extend::on_exec_setup = [&](auto&) { prepare_child(channel); });
}

}  // namespace

std::string Exit::describe() const {
  return kind == Kind::signal ? fmt::format("was ended by signal {} ({})", number, strsignal(number))
                              : fmt::format("exited with status {}", number);
}

void add_file_argument(Command& command, const fs::path& file) {
  command.arguments.push_back(file.string());
}

struct ChildProcess::Handles {
  process::group group;
  process::child child;
  Socket channel;

  void end_group() {
    if (std::error_code already_ended; group.valid()) {
      group.terminate(already_ended);
    }
  }

  bool is_running() {
    std::error_code lost;
    if (child.running(lost)) {
      return true;
    }
    // The child is reaped now. The rest of its group ends at once, before its id can pass to another process.
    end_group();
    return false;
  }
};

ChildProcess::ChildProcess(const Command& command) : handles_(std::make_unique<Handles>()) {
  std::array<int, 2> ends{-1, -1};
  if (!command.channel_variable.empty() &&
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw trouble("cannot make a channel: {}. Raise the limit on open files.", std::strerror(errno));
  }
  std::string failure;
  try {
    handles_->child = spawn(command, ends[1], handles_->group);
  } catch (const std::exception& cause) {
    failure = cause.what();
  }
  close(ends[1]);
  handles_->channel.reset(ends[0]);
  if (!handles_->child.valid()) {
    throw trouble("cannot start {}: {}. Check that it is a program for this machine and may be run.",
                  command.program.string(), failure);
  }
}

ChildProcess::~ChildProcess() {
  handles_->end_group();
  for (const Stopwatch dying; handles_->is_running() && dying.seconds() < seconds_to_die;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // Boost's destructor would wait for ever for a child that is stuck in a driver.
  handles_->child.detach();
}

size_t ChildProcess::read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) {
  return handles_->channel.read_some(buffer, wait);
}

size_t ChildProcess::write_some(Bytes bytes, std::chrono::milliseconds wait) {
  return handles_->channel.write_some(bytes, wait);
}

std::optional<Exit> ChildProcess::exit() const {
  if (handles_->is_running()) {
    return std::nullopt;
  }
  const int status = handles_->child.native_exit_code();
  return WIFEXITED(status) ? Exit{Exit::Kind::status, WEXITSTATUS(status)}
                           : Exit{Exit::Kind::signal, WTERMSIG(status)};
}

Activity ChildProcess::activity() const {
  return group_activity(handles_->child.id());
}

std::set<fs::path> ChildProcess::libraries() const {
  return libraries_of_process(handles_->child.id());
}

}  // namespace gfxcheck
