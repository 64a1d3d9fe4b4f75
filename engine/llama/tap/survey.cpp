// Tells which devices and libraries a build has, as soon as it has started its back ends.

#include <cstdlib>

#include "../../child/protocol.hpp"
#include "calls.hpp"
#include "layer_weights.hpp"

namespace gfxcheck::tap {
namespace {

bool multiplies(void* device, int format) {
  constexpr int f32_type = 0;
  const TensorCalls calls;
  void* arena = calls.make_arena(ArenaOptions{8 * calls.tensor_size(), nullptr, true});
  void* product = calls.multiply(arena, calls.make_matrix(arena, format, 256, 256),
                                 calls.make_matrix(arena, f32_type, 256, 32));
  const bool supported = require<bool(void*, void*)>("ggml_backend_dev_supports_op")(device, product);
  calls.free_arena(arena);
  return supported;
}

// llama.cpp asks a back end for this function before it splits by rows.
bool splits_rows(void* device) {
  return require<void*(void*, const char*)>("ggml_backend_reg_get_proc_address")(
             require<void*(void*)>("ggml_backend_dev_backend_reg")(device),
             "ggml_backend_split_buffer_type") != nullptr;
}

void send_survey() {
  require_all_calls();
  first_input_index();
  const size_t devices = require<size_t()>("ggml_backend_dev_count")();
  for (size_t index = 0; index < devices; ++index) {
    void* device = require<void*(size_t)>("ggml_backend_dev_get")(index);
    size_t free = 0;
    size_t total = 0;
    require<void(void*, size_t*, size_t*)>("ggml_backend_dev_memory")(device, &free, &total);
    add_line("device\t%s\t%d\t%zu\t%zu\t%s", GraphCalls().device_name(device),
             require<int(void*)>("ggml_backend_dev_type")(device), total, free,
             require<const char*(void*)>("ggml_backend_dev_description")(device));
    if (splits_rows(device)) {
      add_line("splits-rows");
    }
    if (const char* format = std::getenv(child::format_variable);
        format != nullptr && !multiplies(device, static_cast<int>(std::strtol(format, nullptr, 10)))) {
      add_line("no-kernels\t%s", GraphCalls().device_name(device));
    }
  }
  for_each_library([](const char* path) { add_line("library\t%s", path); });
  send_lines();
}

}  // namespace

GFXCHECK_HOOK void llama_backend_init() {
  require<void()>("llama_backend_init")();
  if (connected() && std::getenv(child::survey_variable) != nullptr) {
    send_survey();
    leave(0);
  }
}

}  // namespace gfxcheck::tap
