#include <algorithm>
#include <cerrno>
#include <thread>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/socket.hpp"

namespace gfxcheck {

void Socket::reset(int descriptor) {
  if (is_open()) {
    close(descriptor_);
  }
  descriptor_ = descriptor;
}

bool Socket::becomes_readable(std::chrono::milliseconds wait) const {
  pollfd readable{.fd = descriptor_, .events = POLLIN};
  return poll(&readable, 1, static_cast<int>(wait.count())) > 0;
}

size_t Socket::read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) {
  if (!becomes_readable(wait)) {
    return 0;
  }
  const ssize_t count = read(descriptor_, buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno == ECONNRESET)) {
    reset();
  }
  return std::max<ssize_t>(count, 0);
}

size_t Socket::write_some(Bytes bytes, std::chrono::milliseconds wait) const {
  const ssize_t count = send(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count <= 0) {
    std::this_thread::sleep_for(wait);
  }
  return std::max<ssize_t>(count, 0);
}

}  // namespace gfxcheck
