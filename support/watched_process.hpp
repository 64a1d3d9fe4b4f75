#pragma once

#include "support/child_process.hpp"
#include "support/stopwatch.hpp"

namespace gfxcheck {

// How long a child may go without reporting progress.
//
// Processor time alone can't tell compiling from hanging, because GPU runtimes spin while they
// wait. A compiler also keeps touching new memory, and a spinning loop does not.
struct Timeout {
  enum class Work { touches_memory, uses_processor };

  double idle_seconds = 60;
  Work work = Work::touches_memory;

  // Even a child that is working gets no more than this.
  double working_seconds() const { return 20 * idle_seconds; }
};

// A child with a watchdog.
class WatchedProcess {
public:
  WatchedProcess(const Command& command, Timeout timeout);

  // Move all the bytes through the channel. False if the child ended or hung first.
  bool read(std::span<std::byte> buffer);
  bool write(Bytes bytes);
  // Whether the child has written to the channel. If it has not, this has waited a moment.
  bool has_written();

  // Returns nothing if the child hung.
  std::optional<Exit> wait();

  // For callers that talk to the child some other way: true until it ends or hangs.
  bool alive();
  void note_progress();

  std::optional<Exit> exit() const { return child_->exit(); }
  std::set<fs::path> libraries() const { return child_->libraries(); }
  double silent_seconds() const { return since_progress_.seconds(); }

private:
  bool hung();

  std::unique_ptr<Process> child_;
  Timeout timeout_;
  // What has_written took from the channel, for the next read.
  std::optional<std::byte> peeked_;
  Activity last_activity_;
  Stopwatch since_progress_;
  Stopwatch since_work_;
  Stopwatch since_sample_;
};

// For a tool that may take as long as it likes.
Exit run_to_end(const Command& command);

}  // namespace gfxcheck
