#include "channel.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "../../child/protocol.hpp"

namespace gfxcheck::tap {
namespace {

std::array<char, 1U << 18U> lines;
size_t lines_size = 0;

int channel() {
  const char* number = std::getenv(child::channel_variable);
  return number != nullptr ? static_cast<int>(std::strtol(number, nullptr, 10)) : -1;
}

template <class Byte, class Transfer>
void transfer_all(Byte* bytes, size_t size, Transfer transfer) {
  while (size > 0) {
    const size_t count = transfer(channel(), bytes, size);
    if (count == 0) {
      leave(0);
    }
    bytes += count;
    size -= count;
  }
}

}  // namespace

bool connected() {
  return channel() >= 0;
}

void send(const void* bytes, size_t size) {
  transfer_all(static_cast<const char*>(bytes), size, write_some);
}

void receive(void* bytes, size_t size) {
  transfer_all(static_cast<char*>(bytes), size, read_some);
}

void add_line(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int size = std::vsnprintf(&lines[lines_size], lines.size() - lines_size, format, arguments);
  va_end(arguments);
  if (size >= 0 && lines_size + size + 1 < lines.size()) {
    lines_size += size;
    lines[lines_size++] = '\n';
  }
}

void send_lines() {
  const auto size = static_cast<int32_t>(lines_size);
  send(&size, sizeof size);
  send(lines.data(), lines_size);
  lines_size = 0;
}

void give_up(const char* missing) {
  std::fprintf(stderr, "gfxcheck tap: this build has no %s\n", missing);
  static_cast<void>(std::fflush(stderr));
  leave(1);
}

}  // namespace gfxcheck::tap
