#include "engine/llama/buffer_sizes.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

// In a tensor split the log names one device, Meta(), in place of the real ones.
Words devices_of_tensor_split(const std::string& log) {
  static const RE2 member_line(R"(prepare_model_devices: - device \d+: (\w+))");
  re2::StringPiece rest(log);
  Words devices;
  for (std::string device; RE2::FindAndConsume(&rest, member_line, &device);) {
    devices.push_back(device);
  }
  return devices;
}

}  // namespace

std::vector<LoggedBuffer> buffers_in_log(const std::string& log) {
  static const RE2 buffer_line(R"((\S+) +(\w+) buffer size = *(\d+[.,]\d+) MiB)");
  re2::StringPiece rest(log);
  std::vector<LoggedBuffer> buffers;
  LoggedBuffer found;
  for (std::string size; RE2::FindAndConsume(&rest, buffer_line, &found.device, &found.purpose, &size);) {
    found.bytes = std::stod(replace_all(size, ",", ".")) * 0x1p20;
    for (const std::string& device : found.device.starts_with("Meta(")
                                         ? devices_of_tensor_split(log)
                                         : Words{replace_all(found.device, "_Split", "")}) {
      std::erase_if(buffers, [&](const LoggedBuffer& earlier) {
        return earlier.device == device && earlier.purpose == "compute" && found.purpose == "compute";
      });
      buffers.push_back({device, found.purpose, found.bytes});
    }
  }
  return buffers;
}

std::optional<uint64_t> bytes_on(const std::vector<std::string>& devices,
                                 const std::vector<LoggedBuffer>& buffers) {
  std::optional<uint64_t> total;
  for (const LoggedBuffer& buffer : buffers) {
    if (std::ranges::count(devices, buffer.device) != 0) {
      total = total.value_or(0) + static_cast<uint64_t>(buffer.bytes);
    }
  }
  return total;
}

}  // namespace gfxcheck::llama
