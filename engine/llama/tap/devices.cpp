// Which devices did the work.

#include "devices.hpp"

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "calls.hpp"
#include "layer_weights.hpp"

namespace gfxcheck::tap {
namespace {

struct Count {
  // ggml's names last as long as the context, so equal names are mostly equal pointers.
  const char* device;
  // Null for the multiplications by a layer's weights, which are counted a second time.
  const char* operation;
  // A bit for each ggml_type.
  uint64_t types;
  uint64_t count;
};

std::array<Count, 2048> tally;
size_t tally_size = 0;
uint64_t graphs_counted = 0;

void count(const char* device, const char* operation, uint64_t types) {
  size_t at = 0;
  while (at < tally_size &&
         (tally[at].device != device || tally[at].operation != operation || tally[at].types != types)) {
    ++at;
  }
  if (at < tally_size) {
    ++tally[at].count;
  } else if (at < tally.size()) {
    tally[tally_size++] = {device, operation, types, 1};
  }
}

// Of the result and the first inputs, which are the ones that choose a kernel. A tensor starts with its type.
uint64_t types_of(void* node) {
  const auto bit_of = [](const void* tensor) {
    return tensor == nullptr ? 0 : uint64_t{1} << (*static_cast<const uint32_t*>(tensor) % 64);
  };
  return bit_of(node) | bit_of(input_of(node, 0)) | bit_of(input_of(node, 1)) | bit_of(input_of(node, 2));
}

// Such as "f32,q4_K". The types of indices are left out, unless there is no other.
std::array<char, 128> names_of(uint64_t types) {
  const GraphCalls calls;
  std::array<char, 128> names{};
  for (int type = 0; type < 64; ++type) {
    if ((types >> type & 1U) == 0) {
      continue;
    }
    const char* name = calls.type_name(type);
    const size_t used = std::strlen(names.data());
    if (used == 0 || (std::strcmp(name, "i32") != 0 && std::strcmp(name, "i64") != 0)) {
      static_cast<void>(std::snprintf(&names[used], names.size() - used, "%s%s", used == 0 ? "" : ",", name));
    }
  }
  return names;
}

// In a tensor split one back end stands for several devices, and only its own name lists them.
const char* worker_name(const GraphCalls& calls, void* backend) {
  const char* name = calls.backend_name(backend);
  return std::string_view(name).starts_with("Meta(") ? name : calls.device_name(calls.device_of(backend));
}

void count_nodes(void* scheduler, void* graph) {
  const GraphCalls calls;
  const int nodes = calls.node_count(graph);
  for (int index = 0; index < nodes; ++index) {
    void* node = calls.node_at(graph, index);
    void* backend = calls.backend_of(scheduler, node);
    if (backend != nullptr && calls.element_count(node) != 0) {
      count(worker_name(calls, backend), calls.operation_of(node), types_of(node));
      if (multiplies_layer_weights(calls, node)) {
        count(worker_name(calls, backend), nullptr, 0);
      }
    }
  }
}

}  // namespace

void send_tally() {
  for (size_t at = 0; at < tally_size; ++at) {
    const auto& [device, operation, types, times] = tally[at];
    if (operation != nullptr) {
      add_line("work\t%s\t%s\t%zu\t%s", device, operation, times, names_of(types).data());
    } else {
      add_line("layer-weights\t%s\t%zu", device, times);
    }
  }
  tally_size = 0;
  send_lines();
}

GFXCHECK_HOOK int ggml_backend_sched_graph_compute_async(void* scheduler, void* graph) {
  const int status = require<int(void*, void*)>("ggml_backend_sched_graph_compute_async")(scheduler, graph);
  count_nodes(scheduler, graph);
  ++graphs_counted;
  return status;
}

// Vision encoders use this one. It calls the one above, but in some builds not through us.
GFXCHECK_HOOK int ggml_backend_sched_graph_compute(void* scheduler, void* graph) {
  const uint64_t before = graphs_counted;
  const int status = require<int(void*, void*)>("ggml_backend_sched_graph_compute")(scheduler, graph);
  if (graphs_counted == before) {
    count_nodes(scheduler, graph);
  }
  return status;
}

}  // namespace gfxcheck::tap
