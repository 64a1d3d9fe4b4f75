#include "batches.hpp"

#include "calls.hpp"

namespace gfxcheck::tap {
namespace {

using child::BatchToken;

int32_t compute_by_decode(void* context, std::span<const BatchToken> entries) {
  const DecodeCalls calls;
  Batch batch = calls.make_batch(static_cast<int32_t>(entries.size()), 0, 1);
  batch.count = 0;
  for (const BatchToken& entry : entries) {
    batch.tokens[batch.count] = entry.token;
    batch.positions[batch.count] = entry.position;
    batch.sequence_counts[batch.count] = 1;
    batch.sequences[batch.count][0] = entry.sequence;
    batch.wants_logits[batch.count] = static_cast<int8_t>(entry.wants_logits);
    ++batch.count;
  }
  const int32_t status = calls.decode(context, batch);
  calls.free_batch(batch);
  return status;
}

int32_t compute_by_process(void* context, std::span<const BatchToken> entries) {
  constexpr int32_t invalid_batch = -1;
  const ProcessCalls calls;
  void* batch = calls.make_batch(context);
  bool is_whole = true;
  for (const BatchToken& entry : entries) {
    const int32_t index = calls.add_token(batch, entry.sequence, entry.token);
    is_whole = is_whole && index >= 0 && calls.set_position(batch, index, &entry.position) &&
               calls.want_logits(batch, index, entry.wants_logits != 0);
  }
  const int32_t status = is_whole ? calls.process(context, process_type_decode, batch) : invalid_batch;
  calls.free_batch(batch);
  return status;
}

}  // namespace

int32_t compute_batch(void* context, std::span<const BatchToken> entries) {
  return has_process() ? compute_by_process(context, entries) : compute_by_decode(context, entries);
}

}  // namespace gfxcheck::tap
