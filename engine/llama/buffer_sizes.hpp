#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gfxcheck::llama {

// A buffer that llama.cpp's log says it made.
struct LoggedBuffer {
  std::string device;
  // model, KV, compute and so on.
  std::string purpose;
  double bytes = 0;
};

// A build may reserve its compute buffer again, so only its last mention counts.
std::vector<LoggedBuffer> buffers_in_log(const std::string& log);

// Nothing if none of the buffers is there.
std::optional<uint64_t> bytes_on(const std::vector<std::string>& devices,
                                 const std::vector<LoggedBuffer>& buffers);

}  // namespace gfxcheck::llama
