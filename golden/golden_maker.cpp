#include "golden/golden_maker.hpp"

#include <algorithm>
#include <cmath>

#include "engine/builtin/cpu/matmul.hpp"
#include "model/picture.hpp"
#include "support/interrupt.hpp"
#include "support/parallel.hpp"
#include "support/sha256.hpp"
#include "support/stopwatch.hpp"

namespace gfxcheck {
namespace {

// Raise it when the reference's arithmetic or its noise changes, so that cached goldens are left behind.
constexpr uint32_t method_version = 3;

Failure not_finite() {
  return {Failure::Kind::harness, "gave NaN or infinity on the CPU too, so the model file is at fault"};
}

std::optional<Failure> write_rows(const GoldenOrder& order, const RowCodec& codec, Reference& reference,
                                  const fs::path& path) {
  AtomicFile file(path);
  std::vector<float> stored(codec.row_bytes() / sizeof(float));
  bool finite = true;
  const auto failure = reference.evaluate(order.coverage.streams, [&](size_t, std::span<const float> logits) {
    throw_if_interrupted();
    finite = finite && std::isfinite(log_normaliser(logits));
    if (finite) {
      codec.encode(logits, std::as_writable_bytes(std::span(stored)));
      file.write(std::as_bytes(std::span(stored)));
    }
  });
  file.commit();
  return failure || finite ? failure : not_finite();
}

// The largest of n normal errors is about sqrt(2 ln n) standard deviations.
RowNoise noise_floor(float error, const RowCodec& codec, Bytes row) {
  const float deviations = std::sqrt(2 * std::log(static_cast<float>(codec.vocabulary())));
  return error == 0 ? RowNoise{} : RowNoise{error, error * codec.spread(row) * deviations};
}

double operations_per_second() {
  constexpr size_t size = 384;
  const Stopwatch stopwatch;
  const size_t tasks = 4 * static_cast<size_t>(worker_count());
  parallel_for(tasks, [](size_t) {
    const std::vector<float> input(size * size, 1);
    std::vector<float> output(size * size);
    cpu::multiply({input.data(), size, size, size}, {input.data(), size, size, size},
                  {output.data(), size, size, size});
  });
  return static_cast<double>(tasks * 2 * size * size * size) / stopwatch.seconds();
}

}  // namespace

std::variant<Golden, Failure> make_golden(const GoldenOrder& order, Reference& reference,
                                          const fs::path& path) {
  GoldenHeader header{order.model_sha256,
                      reference.producer(),
                      {order.form, order.model->vocabulary_size()},
                      order.coverage.streams};
  const RowCodec& codec = header.codec;
  const TemporaryFolder scratch(fs::absolute(path).parent_path());
  if (const auto failure = write_rows(order, codec, reference, scratch.path() / "rows")) {
    return *failure;
  }
  const MappedFile rows(scratch.path() / "rows");
  for (const Reference::NoisyRun& noisy : reference.noisy_runs(order.coverage)) {
    std::vector<RowNoise>& track = header.tracks[noisy.track];
    track.resize(order.coverage.row_count());
    bool finite = true;
    const auto failure = noisy.run([&](size_t index, std::span<const float> logits) {
      throw_if_interrupted();
      const Bytes row = rows.bytes().subspan(index * codec.row_bytes(), codec.row_bytes());
      const RowDifference moved = codec.compare(row, logits);
      const RowNoise floor =
          noise_floor(noisy.track == router_track ? 0 : reference.unseen_error(), codec, row);
      finite = finite && std::isfinite(*moved.error + moved.worst);
      track[index] = {std::max({track[index].error, *moved.error, floor.error}),
                      std::max({track[index].worst, moved.worst, floor.worst})};
    });
    if (failure || !finite) {
      return failure.value_or(not_finite());
    }
  }
  write_golden(header, rows.bytes(), path);
  // Opening the golden reads the same rows again.
  rows.release_pages();
  return Golden(path);
}

fs::path cached_golden_path(const GoldenOrder& order, const Producer& producer, const Cache& cache) {
  ByteWriter key;
  key.write(method_version);
  key.write(order.form);
  key.write_string(order.model_sha256);
  key.write_string(producer.sha256);
  for (const Stream& stream : order.coverage.streams) {
    key.write_string(text_of(std::as_bytes(std::span(stream.tokens))));
    key.write_string(text_of(std::as_bytes(std::span(stream.positions))));
  }
  for (const KvType type : order.coverage.caches) {
    key.write_string(name_of(type));
  }
  return cache.goldens() / (sha256(key.bytes()).substr(0, 32) + ".golden");
}

std::optional<Golden> open_cached_golden(const GoldenOrder& order, const fs::path& path) {
  try {
    Golden golden(path);
    if (golden.header().model_sha256 == order.model_sha256 && golden.covers(order.coverage)) {
      return golden;
    }
  } catch (const Error& error) {
    rethrow_unless_bad_input(error);
  }
  return std::nullopt;
}

GoldenCost estimate_cost(const GoldenOrder& order) {
  const Gguf& model = *order.model;
  const auto dimension = [&](std::string_view key, int fallback) {
    return static_cast<double>(model.dimension(key).value_or(fallback));
  };
  double weights = 0;
  for (const auto& entry : model.tensors()) {
    const double used = entry.second.shape[2] > 1
                            ? dimension("expert_used_count", 1) / std::max(1.0, dimension("expert_count", 1))
                            : 1;
    weights += static_cast<double>(entry.second.value_count()) * used;
  }
  const double heads = dimension("attention.head_count", 0);
  const double per_head = dimension("block_count", 0) * model.head_size();
  double operations = 0;
  double longest = 0;
  for (const Stream& stream : order.coverage.streams) {
    const auto length = static_cast<double>(stream.tokens.size());
    operations += 2 * length * (weights + heads * per_head * length);
    longest = std::max(longest, length);
  }
  if (const Gguf* projector = model.projector()) {
    operations += 2 * static_cast<double>(projector->parameter_count()) * most_picture_tokens(*projector);
  }
  const double cache =
      2 * sizeof(float) * longest * per_head * dimension("attention.head_count_kv", static_cast<int>(heads));
  const double activations =
      sizeof(float) * 512 * (model.vocabulary_size() + 12 * dimension("embedding_length", 0));
  return {operations * static_cast<double>(1 + order.coverage.caches.size()) / operations_per_second(),
          static_cast<uint64_t>(cache + activations)};
}

}  // namespace gfxcheck
