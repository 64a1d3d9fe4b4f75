// Cuts each graph into steps, through the scheduler's callback, and records how far each step is off.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "../tap/channel.hpp"
#include "distance.hpp"
#include "record.hpp"
#include "step.hpp"

namespace gfxcheck::tracer {
namespace {

using tap::require;

// After NaN there is nothing more to learn, and the CPU's code may stop at it.
bool finished = false;

void record(const std::string& line) {
  static std::FILE* const file = std::fopen(std::getenv(file_variable), "a");
  if (file == nullptr || std::fprintf(file, "%s\n", line.c_str()) < 0 || std::fflush(file) != 0) {
    tap::give_up("file to trace into");
  }
}

class GraphTrace {
public:
  GraphTrace(void* scheduler, void* graph) {
    const bool fuses = std::getenv(fused_variable) != nullptr;
    // The device of the step that is open, and the last node, which may be a view that a fusion takes in.
    void* open = nullptr;
    Tensor* last = nullptr;
    const int count = require<int(void*)>("ggml_graph_n_nodes")(graph);
    for (int index = 0; index < count && !finished; ++index) {
      Tensor* node = require<Tensor*(void*, int)>("ggml_graph_node")(graph, index);
      if (!has_known_layout(*node)) {
        record("unreadable");
        finished = true;
      } else if (!is_view(*node) && !is_empty(*node)) {
        void* gpu = gpu_of(scheduler, node);
        if (open != nullptr && (gpu != open || multiplies(*node))) {
          stops_.insert(last);
        }
        note_node(node, gpu != nullptr);
        if (gpu != nullptr && !fuses) {
          stops_.insert(node);
        }
        open = fuses ? gpu : nullptr;
      }
      last = node;
    }
    if (open != nullptr) {
      stops_.insert(last);
    }
  }

  // Asked of each node before it is computed: should the scheduler stop after it?
  bool wants(Tensor* node) {
    if (!finished && traced_.contains(node)) {
      step_.add(node);
    }
    if (finished || !stops_.contains(node)) {
      return false;
    }
    record("start\t" + describe_step(*step_.nodes().back()));
    return true;
  }

  void compare() {
    const auto multiplication =
        std::ranges::find_if(step_.nodes(), [](Tensor* node) { return multiplies(*node); });
    const Step::Results exact = step_.compute_on_cpu(Step::Arithmetic::float32);
    const bool sums = multiplication != step_.nodes().end();
    const Step::Results usual = sums ? step_.compute_on_cpu(Step::Arithmetic::usual) : exact;
    for (Tensor* result : results()) {
      const std::vector<float> expected = Step::values_in(exact, result);
      const std::vector<float> before = step_.earlier_values(result);
      const Distance device = distance_between(expected, to_floats(*result, download(*result).data()), before,
                                               result->extents[0]);
      const Distance cpu =
          distance_between(expected, Step::values_in(usual, result), before, result->extents[0]);
      std::string line = "end\t" + describe_step(*origin_of(result));
      for (const double number : {device.error, device.worst, cpu.error, cpu.worst,
                                  device.non_finite ? 1.0 : 0.0, sums ? terms_of(**multiplication) : 0}) {
        // In millionths, since the engine's locale may write a decimal comma.
        line += "\t" + std::to_string(static_cast<int64_t>(std::min(number, 1e9) * 1e6));
      }
      record(line);
      finished = finished || device.non_finite;
    }
    step_ = {};
  }

private:
  struct Use {
    Tensor* user;
    Tensor* view;
  };

  void note_node(Tensor* node, bool on_gpu) {
    if (on_gpu) {
      traced_.insert(node);
    }
    for (Tensor* source : node->sources) {
      if (source != nullptr) {
        uses_.emplace(origin_of(source), Use{node, source});
      }
    }
  }

  static void* gpu_of(void* scheduler, Tensor* node) {
    void* backend = require<void*(void*, Tensor*)>("ggml_backend_sched_get_tensor_backend")(scheduler, node);
    const bool on_host = require<bool(void*)>("ggml_backend_buffer_is_host")(node->buffer);
    return on_host ? nullptr : backend;
  }

  static double terms_of(const Tensor& node) {
    const bool attends = operation_of(node) == "FLASH_ATTN_EXT";
    return static_cast<double>(attends ? node.sources[1]->extents[1] : node.sources[0]->extents[0]);
  }

  // What later steps read, and what nothing reads. A fused kernel need not write the rest.
  std::vector<Tensor*> results() const {
    std::vector<Tensor*> found;
    for (Tensor* node : step_.nodes()) {
      const auto [first, end] = uses_.equal_range(node);
      if (first == end) {
        found.push_back(node);
      }
      for (auto use = first; use != end; ++use) {
        if (!step_.holds(use->second.user) && std::ranges::count(found, use->second.view) == 0) {
          found.push_back(use->second.view);
        }
      }
    }
    return found;
  }

  std::string describe_step(const Tensor& result) const {
    std::string operations;
    for (const Tensor* node : step_.nodes()) {
      operations += operation_of(*node) + " ";
    }
    return operations + "\t" + operation_of(result) + "\t" + describe(result);
  }

  std::set<const Tensor*> traced_;
  std::set<const Tensor*> stops_;
  std::multimap<const Tensor*, Use> uses_;
  Step step_;
};

bool on_node(Tensor* node, bool asks, void* trace) {
  if (asks) {
    return static_cast<GraphTrace*>(trace)->wants(node);
  }
  static_cast<GraphTrace*>(trace)->compare();
  return true;
}

}  // namespace

GFXCHECK_HOOK int ggml_backend_sched_graph_compute_async(void* scheduler, void* graph) {
  GraphTrace trace(scheduler, graph);
  require<void(void*, decltype(&on_node), void*)>("ggml_backend_sched_set_eval_callback")(scheduler, on_node,
                                                                                          &trace);
  return require<int(void*, void*)>("ggml_backend_sched_graph_compute_async")(scheduler, graph);
}

}  // namespace gfxcheck::tracer
