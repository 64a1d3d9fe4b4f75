#include "support/watched_process.hpp"

#include <algorithm>
#include <limits>
#include <thread>

#include "support/interrupt.hpp"
#include "support/wrapper/wrapper.hpp"

namespace gfxcheck {
namespace {

constexpr std::chrono::milliseconds poll_interval(5);

}  // namespace

WatchedProcess::WatchedProcess(const Command& command, Timeout timeout)
    : child_(command.wrapper ? command.wrapper->start(command) : std::make_unique<ChildProcess>(command)),
      timeout_(timeout) {}

bool WatchedProcess::has_written() {
  if (std::byte first{}; !peeked_ && child_->read_some({&first, 1}, poll_interval) != 0) {
    peeked_ = first;
    note_progress();
  }
  return peeked_.has_value();
}

bool WatchedProcess::read(std::span<std::byte> buffer) {
  if (peeked_ && !buffer.empty()) {
    buffer.front() = *peeked_;
    buffer = buffer.subspan(1);
    peeked_.reset();
  }
  while (!buffer.empty()) {
    // Asked first, so that what a child wrote just before it ended is still read.
    const bool may_write_more = alive();
    const size_t count = child_->read_some(buffer, poll_interval);
    if (count != 0) {
      note_progress();
      buffer = buffer.subspan(count);
    } else if (!may_write_more) {
      return false;
    }
  }
  return true;
}

bool WatchedProcess::write(Bytes bytes) {
  // The child was waiting for us, and that time is not its fault.
  note_progress();
  while (!bytes.empty() && alive()) {
    bytes = bytes.subspan(child_->write_some(bytes, poll_interval));
  }
  return bytes.empty();
}

std::optional<Exit> WatchedProcess::wait() {
  while (alive()) {
    std::this_thread::sleep_for(poll_interval);
  }
  return exit();
}

bool WatchedProcess::alive() {
  throw_if_interrupted();
  return !exit() && !hung();
}

void WatchedProcess::note_progress() {
  since_progress_.restart();
  since_work_.restart();
}

bool WatchedProcess::hung() {
  const double sample_seconds = timeout_.idle_seconds / 8;
  if (std::min(since_sample_.seconds(), since_progress_.seconds()) > sample_seconds) {
    const Activity now = child_->activity();
    // An idle server's timers use a tick now and then.
    const bool busy = static_cast<double>(now.processor_ticks) >
                      static_cast<double>(last_activity_.processor_ticks) + std::max(1.0, sample_seconds);
    if (now.page_faults != last_activity_.page_faults ||
        (timeout_.work == Timeout::Work::uses_processor && busy)) {
      since_work_.restart();
    }
    last_activity_ = now;
    since_sample_.restart();
  }
  return since_work_.seconds() > timeout_.idle_seconds ||
         since_progress_.seconds() > timeout_.working_seconds();
}

Exit run_to_end(const Command& command) {
  return *WatchedProcess(command, {std::numeric_limits<double>::infinity()}).wait();
}

}  // namespace gfxcheck
