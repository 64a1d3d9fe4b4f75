#include <array>
#include <cstring>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"
#include "support/wrapper/relayed_process.hpp"

namespace gfxcheck::relay {
namespace {

constexpr std::chrono::milliseconds short_wait(5);
// A container's tool removes the container after its program has ended.
constexpr double seconds_to_clean_up = 10;

constexpr const char* mount_advice =
    "Mount it at the same path. With podman or Docker, the word --volume={path}:{path} mounts all that is "
    "needed.";

void listen_at(const fs::path& path, Socket& listener) {
  // A socket's address is too short for many whole paths.
  const Socket folder(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.descriptor(), path.filename().string())
      .copy(address.sun_path, sizeof(address.sun_path) - 1);
  listener.reset(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(listener.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      listen(listener.descriptor(), 2) != 0) {
    throw trouble("cannot make the socket {}: {}. Set GFXCHECK_CACHE to a folder on a local disk.",
                  path.string(), std::strerror(errno));
  }
}

}  // namespace

RelayedProcess::RelayedProcess(const Command& wrapped, const fs::path& socket, const std::string& requests,
                               double seconds_to_start)
    : log_(wrapped.log) {
  const Stopwatch waited;
  Socket listener;
  listen_at(socket, listener);
  wrapper_.emplace(wrapped);
  for (Socket* end : {&control_, &channel_}) {
    while (!listener.becomes_readable(short_wait)) {
      require_hope(seconds_to_start - waited.seconds());
    }
    end->reset(accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
  }
  fs::remove(socket);
  for (Bytes rest = bytes_of(requests); !rest.empty(); read_replies()) {
    require_hope(seconds_to_start - waited.seconds());
    rest = rest.subspan(control_.write_some(rest, short_wait));
  }
  for (; control_.is_open() && replies(Reply::started).empty(); read_replies(short_wait)) {
    // A relay that has ended left its answer on the socket, so that is read first.
    if (!control_.becomes_readable(short_wait)) {
      require_hope(seconds_to_start - waited.seconds());
    }
  }
  require_started();
}

RelayedProcess::~RelayedProcess() {
  ask(Request::stop);
  for (const Stopwatch waited; !wrapper_->exit() && waited.seconds() < seconds_to_clean_up;) {
    read_replies(short_wait);
  }
}

void RelayedProcess::require_hope(double seconds_left) const {
  constexpr size_t log_bytes = 400;
  throw_if_interrupted();
  const std::optional<Exit> ended = wrapper_->exit();
  if ((ended && !control_.becomes_readable({})) || seconds_left <= 0) {
    const std::string said = trim(read_tail(log_, log_bytes));
    throw trouble(
        "the wrapper {} before it ran gfxcheck's relay{}. It must run the words that follow it, stay in the "
        "foreground, and show gfxcheck's files and cache at their own paths.",
        ended ? ended->describe() : "ran out of time", said.empty() ? "" : ", and said: " + said);
  }
}

void RelayedProcess::require_started() const {
  if (const auto& paths = replies(Reply::missing_path); !paths.empty()) {
    throw trouble("the wrapper does not show {}. {}", *paths.begin(), mount_advice);
  }
  if (const auto& paths = replies(Reply::different_path); !paths.empty()) {
    throw trouble("the wrapper shows another file in place of {}. {}", *paths.begin(), mount_advice);
  }
  if (replies(Reply::started).empty()) {
    const auto& causes = replies(Reply::cannot_start);
    throw trouble("cannot start the program inside the wrapper: {}. Check that its loader is there too.",
                  causes.empty() ? "the relay ended early" : *causes.begin());
  }
}

void RelayedProcess::read_replies(std::chrono::milliseconds wait) const {
  std::array<char, 4096> piece{};
  while (const size_t count = control_.read_some(std::as_writable_bytes(std::span(piece)), wait)) {
    unread_.append(piece.data(), count);
    wait = {};
  }
  for (size_t end = unread_.find('\0'); end != std::string::npos; end = unread_.find('\0')) {
    const auto kind = static_cast<Reply>(unread_.front());
    const std::string text = unread_.substr(1, end - 1);
    unread_.erase(0, end + 1);
    if (kind == Reply::activity) {
      std::istringstream(text) >> activity_.processor_ticks >> activity_.page_faults;
    } else {
      replies_[kind].insert(text);
    }
  }
}

void RelayedProcess::ask(Request request) const {
  read_replies();
  control_.write_some(bytes_of(message(request)), {});
}

size_t RelayedProcess::read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) {
  return channel_.read_some(buffer, wait);
}

size_t RelayedProcess::write_some(Bytes bytes, std::chrono::milliseconds wait) {
  return channel_.write_some(bytes, wait);
}

// The log comes through the wrapper, so it is whole only when the wrapper has ended.
std::optional<Exit> RelayedProcess::exit() const {
  const std::optional<Exit> of_wrapper = wrapper_->exit();
  if (!of_wrapper) {
    return std::nullopt;
  }
  read_replies();
  for (const auto& [reply, kind] :
       {std::pair(Reply::exited, Exit::Kind::status), {Reply::signalled, Exit::Kind::signal}}) {
    if (!replies(reply).empty()) {
      return Exit{kind, std::stoi(*replies(reply).begin())};
    }
  }
  return of_wrapper;
}

Activity RelayedProcess::activity() const {
  ask(Request::tell_activity);
  return activity_;
}

std::set<fs::path> RelayedProcess::libraries() const {
  ask(Request::tell_libraries);
  return {replies(Reply::loaded_library).begin(), replies(Reply::loaded_library).end()};
}

}  // namespace gfxcheck::relay
