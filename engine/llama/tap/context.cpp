// Takes over the context that a llama.cpp tool has made, at its first llama_decode. From there it
// uses only calls that take pointers and integers, plus llama_batch, whose layout has held.

#include <array>
#include <cstdint>
#include <initializer_list>

#include "../../child/protocol.hpp"
#include "channel.hpp"
#include "devices.hpp"

namespace gfxcheck::tap {

using child::Entry;
using child::Request;

struct Batch {
  int32_t count;
  int32_t* tokens;
  float* embeddings;
  int32_t* positions;
  int32_t* sequence_counts;
  int32_t** sequences;
  int8_t* wants_logits;
};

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
  explicit Context(void* context)
      : context_(context),
        model_(require<void*(void*)>("llama_get_model")(context)),
        memory_(require<void*(void*)>("llama_get_memory")(context)),
        vocabulary_(require<int32_t(void*)>("llama_vocab_n_tokens")(
            require<void*(void*)>("llama_model_get_vocab")(model_))) {}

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
          require<void(void*, bool)>("llama_memory_clear")(memory_, true);
          reply(1);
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
    require<int32_t(void*, const char*, char*, size_t)>("llama_model_meta_val_str")(
        model_, "general.architecture", architecture.data(), architecture.size());
    add_line("architecture\t%s", architecture.data());
    add_line("vocabulary\t%d", vocabulary_);
    add_line("parameters\t%lu", require<uint64_t(void*)>("llama_model_n_params")(model_));
    for (const char* limit : {"llama_n_ctx", "llama_n_ubatch", "llama_n_seq_max"}) {
      add_line("%s\t%u", limit, require<uint32_t(void*)>(limit)(context_));
    }
    add_line("batch\t%u", require<uint32_t(void*)>("llama_n_batch")(context_));
    if (auto* per_sequence = find<uint32_t(void*)>("llama_n_ctx_seq")) {
      add_line("llama_n_ctx_seq\t%u", per_sequence(context_));
    }
    send_lines();
  }

  void decode() const {
    const auto count = receive_value<int32_t>();
    Batch batch = require<Batch(int32_t, int32_t, int32_t)>("llama_batch_init")(count, 0, 1);
    for (batch.count = 0; batch.count < count; ++batch.count) {
      const auto entry = receive_value<Entry>();
      batch.tokens[batch.count] = entry.token;
      batch.positions[batch.count] = entry.position;
      batch.sequence_counts[batch.count] = 1;
      batch.sequences[batch.count][0] = entry.sequence;
      batch.wants_logits[batch.count] = static_cast<int8_t>(entry.wants_logits);
    }
    int32_t status = require<int32_t(void*, Batch)>("llama_decode")(context_, batch);
    require<void(void*)>("llama_synchronize")(context_);

    auto& logits_at = require<float*(void*, int32_t)>("llama_get_logits_ith");
    for (int32_t index = 0; status == 0 && index < count; ++index) {
      if (batch.wants_logits[index] != 0 && logits_at(context_, index) == nullptr) {
        status = child::no_logits;
      }
    }
    reply(status);
    for (int32_t index = 0; status == 0 && index < count; ++index) {
      if (batch.wants_logits[index] != 0) {
        send(logits_at(context_, index), vocabulary_ * sizeof(float));
      }
    }
    require<void(Batch)>("llama_batch_free")(batch);
  }

  bool remove() const {
    const auto [sequence, first, end] = receive_value<std::array<int32_t, 3>>();
    // A sliding window may have dropped keys that the token at `first` would need again.
    const int32_t oldest = require<int32_t(void*, int32_t)>("llama_memory_seq_pos_min")(memory_, sequence);
    const int32_t window = require<int32_t(void*)>("llama_model_n_swa")(model_);
    if (oldest > 0 && (window == 0 || oldest > first - window + 1)) {
      return false;
    }
    return require<bool(void*, int32_t, int32_t, int32_t)>("llama_memory_seq_rm")(memory_, sequence, first,
                                                                                  end);
  }

  void* context_;
  void* model_;
  void* memory_;
  int32_t vocabulary_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] int32_t llama_decode(void* context, Batch batch) {
  if (connected()) {
    Context(context).serve();
  }
  return require<int32_t(void*, Batch)>("llama_decode")(context, batch);
}

}  // namespace gfxcheck::tap
