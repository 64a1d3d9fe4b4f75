#include <cerrno>

#include <unistd.h>

#include "support/parent_channel.hpp"
#include "support/system.hpp"

namespace gfxcheck {
namespace {

template <class Byte, class Transfer>
void transfer_all(int descriptor, std::span<Byte> bytes, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(descriptor, bytes.data(), bytes.size());
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (count == 0 || errno != EINTR) {
      throw trouble("nobody is listening. Only gfxcheck starts this program.");
    }
  }
}

}  // namespace

ParentChannel::ParentChannel(const std::string& variable)
    : descriptor_(std::stoi(environment_variable(variable).value_or("-1"))) {}

void ParentChannel::write(Bytes bytes) const {
  transfer_all(descriptor_, bytes, ::write);
}

void ParentChannel::read(std::span<std::byte> buffer) const {
  transfer_all(descriptor_, buffer, ::read);
}

}  // namespace gfxcheck
