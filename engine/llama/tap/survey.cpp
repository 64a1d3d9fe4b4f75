// Tells which devices and libraries a build has, as soon as it has started its back ends.

#include <cstdlib>

#include "../../child/protocol.hpp"
#include "calls.hpp"
#include "layer_weights.hpp"

namespace gfxcheck::tap {
namespace {

void add_missing_kernels(void* device, int format) {
  constexpr int f32_type = 0;
  constexpr int i32_type = 26;
  const TensorCalls calls;
  const auto make_stack = require<void*(void*, int, int64_t, int64_t, int64_t)>("ggml_new_tensor_3d");
  void* arena = calls.make_arena(ArenaOptions{16 * calls.tensor_size(), nullptr, true});
  const auto ask = [&](const char* weights, void* product) {
    if (!require<bool(void*, void*)>("ggml_backend_dev_supports_op")(device, product)) {
      add_line("no-kernels\t%s\t%d\t%s", GraphCalls().device_name(device), format, weights);
    }
  };
  // 32 tokens, each of which takes 2 of 8 experts.
  ask("matrix", calls.multiply(arena, calls.make_matrix(arena, format, 256, 256),
                               calls.make_matrix(arena, f32_type, 256, 32)));
  ask("experts", require<void*(void*, void*, void*, void*)>("ggml_mul_mat_id")(
                     arena, make_stack(arena, format, 256, 256, 8), make_stack(arena, f32_type, 256, 1, 32),
                     calls.make_matrix(arena, i32_type, 2, 32)));
  calls.free_arena(arena);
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
    for (const char* formats = std::getenv(child::formats_variable);
         formats != nullptr && *formats != '\0';) {
      char* rest = nullptr;
      add_missing_kernels(device, static_cast<int>(std::strtol(formats, &rest, 10)));
      formats = rest != formats ? rest : nullptr;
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
