// Takes over the context that a llama.cpp tool has made, when the tool first decodes or has loaded a
// projector. From there it uses only calls that take pointers and integers, plus llama_batch.

#include <array>
#include <cstdint>
#include <cstdlib>

#include "../../child/protocol.hpp"
#include "batches.hpp"
#include "calls.hpp"
#include "devices.hpp"
#include "pictures.hpp"
#include "saved_state.hpp"

namespace gfxcheck::tap {

using child::BatchToken;
using child::Request;

namespace {

template <class T>
T receive_value() {
  T value;
  receive(&value, sizeof value);
  return value;
}

void reply(int32_t status) {
  send(&status, sizeof status);
}

class Context {
public:
  explicit Context(void* context, void* projector = nullptr)
      : context_(context),
        projector_(projector),
        model_(calls_.get_model(context)),
        memory_(calls_.get_memory(context)),
        vocabulary_(calls_.token_count(calls_.get_vocabulary(model_))) {}

  [[noreturn]] void serve() {
    // In warm-up mode, a mixture of experts uses every expert.
    if (auto* set_warmup = find<void(void*, bool)>("llama_set_warmup")) {
      set_warmup(context_, false);
    }
    greet();
    while (true) {
      switch (receive_value<Request>()) {
        case Request::decode:
          decode();
          break;
        case Request::remove:
          reply(remove() ? 1 : 0);
          break;
        case Request::clear:
          calls_.clear(memory_, true);
          reply(1);
          break;
        case Request::save: {
          const auto [sequence, is_checkpoint] = receive_value<std::array<int32_t, 2>>();
          reply(save_state(context_, sequence, is_checkpoint != 0) ? 1 : 0);
          break;
        }
        case Request::restore: {
          const auto [sequence, position] = receive_value<std::array<int32_t, 2>>();
          reply(restore_state(context_, sequence) && calls_.remove(memory_, sequence, position, -1) ? 1 : 0);
          break;
        }
        case Request::picture:
          picture();
          break;
        case Request::tally:
          send_tally();
          break;
        default:
          give_up("answer to that request");
      }
    }
  }

private:
  void greet() const {
    std::array<char, 256> architecture{};
    calls_.metadata(model_, "general.architecture", architecture.data(), architecture.size());
    add_line("architecture\t%s", architecture.data());
    add_line("vocabulary\t%d", vocabulary_);
    add_line("parameters\t%zu", calls_.parameter_count(model_));
    add_line("llama_n_ctx\t%u", calls_.context_size(context_));
    add_line("llama_n_ubatch\t%u", calls_.micro_batch_size(context_));
    add_line("llama_n_seq_max\t%u", calls_.sequence_count(context_));
    add_line("batch\t%u", calls_.batch_size(context_));
    // A model that predicts the next token has a memory of the earlier ones.
    if (memory_ == nullptr) {
      add_line("no-next-token");
    }
    if (auto* per_sequence = find<uint32_t(void*)>("llama_n_ctx_seq")) {
      add_line("llama_n_ctx_seq\t%u", per_sequence(context_));
    }
    send_lines();
  }

  void decode() const {
    const auto count = receive_value<int32_t>();
    auto* entries = static_cast<BatchToken*>(std::calloc(count, sizeof(BatchToken)));
    receive(entries, count * sizeof(BatchToken));
    int32_t status = compute_batch(context_, std::span(entries, count));
    calls_.synchronize(context_);

    for (int32_t index = 0; status == 0 && index < count; ++index) {
      if (entries[index].wants_logits != 0 && calls_.logits_at(context_, index) == nullptr) {
        status = child::no_logits;
      }
    }
    reply(status);
    for (int32_t index = 0; status == 0 && index < count; ++index) {
      if (entries[index].wants_logits != 0) {
        send(calls_.logits_at(context_, index), vocabulary_ * sizeof(float));
      }
    }
    std::free(entries);
  }

  void picture() const {
    const auto [sequence, side] = receive_value<std::array<int32_t, 2>>();
    const size_t size = size_t{3} * side * side;
    void* pixels = std::malloc(size);
    receive(pixels, size);
    const PictureResult result = read_picture(projector_, context_, sequence, side, pixels);
    std::free(pixels);
    reply(result.status);
    reply(result.positions);
  }

  bool remove() const {
    const auto [sequence, first, end] = receive_value<std::array<int32_t, 3>>();
    // A sliding window may have dropped keys that the token at `first` would need again.
    const int32_t oldest = calls_.oldest_position(memory_, sequence);
    const int32_t window = calls_.window_size(model_);
    if (oldest > 0 && (window == 0 || oldest > first - window + 1)) {
      return false;
    }
    return calls_.remove(memory_, sequence, first, end);
  }

  ContextCalls calls_;
  void* context_;
  void* projector_;
  void* model_;
  void* memory_;
  int32_t vocabulary_;
};

bool waits_for_projector() {
  return std::getenv(child::projector_variable) != nullptr;
}

void* latest_context = nullptr;

// mtmd_context_params is passed by value, and grows from build to build. This has room for it.
struct ProjectorOptions {
  std::array<void*, 32> words;
};

}  // namespace

GFXCHECK_HOOK int32_t llama_decode(void* context, Batch batch) {
  if (connected() && !waits_for_projector()) {
    Context(context).serve();
  }
  return require<int32_t(void*, Batch)>("llama_decode")(context, batch);
}

GFXCHECK_HOOK int32_t llama_process(void* context, int32_t type, void* batch) {
  if (connected() && !waits_for_projector() && type == process_type_decode) {
    Context(context).serve();
  }
  return require<int32_t(void*, int32_t, void*)>("llama_process")(context, type, batch);
}

// The server asks this of its context before it loads a projector.
GFXCHECK_HOOK uint32_t llama_n_ctx(void* context) {
  latest_context = context;
  return require<uint32_t(void*)>("llama_n_ctx")(context);
}

GFXCHECK_HOOK void* mtmd_init_from_file(const char* path, void* model, ProjectorOptions options) {
  void* projector =
      require<void*(const char*, void*, ProjectorOptions)>("mtmd_init_from_file")(path, model, options);
  if (projector != nullptr && latest_context != nullptr && connected() && waits_for_projector()) {
    Context(latest_context, projector).serve();
  }
  return projector;
}

}  // namespace gfxcheck::tap
