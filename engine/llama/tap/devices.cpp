// Which devices a build has, and which of them did the work.

#include "devices.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <link.h>
#include <unistd.h>

#include "../../child/protocol.hpp"
#include "calls.hpp"
#include "layer_weights.hpp"

namespace gfxcheck::tap {
namespace {

struct Count {
  // ggml's names last as long as the context, so equal names are mostly equal pointers.
  const char* device;
  // Null for the multiplications by a layer's weights, which are counted a second time.
  const char* operation;
  uint64_t count;
};

std::array<Count, 2048> tally;
size_t tally_size = 0;

void count(const char* device, const char* operation) {
  size_t at = 0;
  while (at < tally_size && (tally[at].device != device || tally[at].operation != operation)) {
    ++at;
  }
  if (at < tally_size) {
    ++tally[at].count;
  } else if (at < tally.size()) {
    tally[tally_size++] = {device, operation, 1};
  }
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
      count(worker_name(calls, backend), calls.operation_of(node));
      if (multiplies_layer_weights(calls, node)) {
        count(worker_name(calls, backend), nullptr);
      }
    }
  }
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
    add_line("device\t%s\t%d\t%zu\t%s", GraphCalls().device_name(device),
             require<int(void*)>("ggml_backend_dev_type")(device), total,
             require<const char*(void*)>("ggml_backend_dev_description")(device));
    if (splits_rows(device)) {
      add_line("splits-rows");
    }
  }
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void*) {
        add_line("library\t%s", library->dlpi_name);
        return 0;
      },
      nullptr);
  send_lines();
}

}  // namespace

void send_tally() {
  for (size_t at = 0; at < tally_size; ++at) {
    const auto& [device, operation, times] = tally[at];
    if (operation != nullptr) {
      add_line("work\t%s\t%s\t%lu", device, operation, times);
    } else {
      add_line("layer-weights\t%s\t%lu", device, times);
    }
  }
  tally_size = 0;
  send_lines();
}

extern "C" [[gnu::visibility("default")]] void llama_backend_init() {
  require<void()>("llama_backend_init")();
  if (connected() && std::getenv(child::survey_variable) != nullptr) {
    send_survey();
    _exit(0);
  }
}

extern "C" [[gnu::visibility("default")]] int ggml_backend_sched_graph_compute_async(void* scheduler,
                                                                                     void* graph) {
  const int status = require<int(void*, void*)>("ggml_backend_sched_graph_compute_async")(scheduler, graph);
  count_nodes(scheduler, graph);
  return status;
}

}  // namespace gfxcheck::tap
