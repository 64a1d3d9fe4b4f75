#include "validation/golden_source.hpp"

#include <algorithm>

#include "engine/factory.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {

GoldenSource::TrustedEngineMaker GoldenSource::trusted_engine_named(const std::string& name,
                                                                    EngineOptions options,
                                                                    const Cache& cache) {
  if (!capabilities_of(name).makes_goldens) {
    throw bad_input("{} can't be the reference. Give --reference a llama.cpp build.", name);
  }
  require_engine(name, cache);
  options.hides_gpus = true;
  return [name, options, &cache] { return make_engine({name}, options, cache); };
}

void GoldenSource::add_file(const fs::path& path, const std::vector<CheckedModel>& models) {
  const Golden golden(path);
  const GoldenHeader& header = golden.header();
  if (std::ranges::none_of(models, [&](const CheckedModel& model) {
        return model.sha256 == header.model_sha256 &&
               model.gguf.vocabulary_size() == header.codec.vocabulary();
      })) {
    throw bad_input("the golden {} is for another model, whose SHA-256 is {}. Give that model with --model.",
                    path.string(), header.model_sha256);
  }
  add(golden);
}

std::unique_ptr<Reference> GoldenSource::reference_for(const CheckedModel& model) {
  auto builtin = builtin_reference(model.gguf);
  if (auto* reference = std::get_if<std::unique_ptr<Reference>>(&builtin)) {
    return std::move(*reference);
  }
  if (!make_trusted_) {
    throw bad_input(
        "the built-in reference lacks {}, which {} needs. Name a trusted llama.cpp build with --reference.",
        std::get<std::string>(builtin), model.name);
  }
  if (!trusted_engine_) {
    trusted_engine_ = make_trusted_();
  }
  return trusted_reference(*trusted_engine_, model.gguf);
}

std::optional<Golden> GoldenSource::find(const GoldenOrder& order, const Reference& reference) const {
  const auto file = files_.find(order.model_sha256);
  if (file == files_.end()) {
    return open_cached_golden(order, cached_golden_path(order, reference.producer(), cache_));
  }
  if (!file->second.covers(order.coverage)) {
    throw bad_input(
        "the golden {} lacks positions or a cache type that this check needs. Make it with the same --suite.",
        file->second.path().string());
  }
  return file->second;
}

bool GoldenSource::given_file_lacks(const GoldenOrder& order) const {
  const auto file = files_.find(order.model_sha256);
  return file != files_.end() && !file->second.covers({.streams = order.coverage.streams});
}

void GoldenSource::announce(const CheckedModel& model, const GoldenOrder& order) {
  if (model.seed && model.gguf.parameter_count() < large_model_parameters) {
    return;
  }
  const GoldenCost cost = estimate_cost(order);
  progress_.note(
      fmt::format("The golden for {} needs about {}, and {} of memory beside the {} model. It is made once.",
                  model.name, human_seconds(std::max(1.0, cost.seconds)), human_bytes(cost.memory),
                  human_bytes(model.gguf.size_in_bytes())));
  if (const auto free = available_memory(); free && *free < cost.memory) {
    progress_.note(
        fmt::format("Only {} is free. You can make it on another machine, and give it with --golden.",
                    human_bytes(*free)));
  }
}

std::variant<Golden, Failure> GoldenSource::make(const GoldenOrder& order, Reference& reference) const {
  const fs::path path = cached_golden_path(order, reference.producer(), cache_);
  try {
    return make_golden(order, reference, path);
  } catch (const Error& error) {
    // Windows won't replace the file if another run made it first, and has it open.
    if (auto theirs = error.kind() == Error::Kind::trouble ? open_cached_golden(order, path) : std::nullopt) {
      return std::move(*theirs);
    }
    throw;
  }
}

std::variant<Golden, Failure> GoldenSource::cached_or_made(const CheckedModel& model,
                                                           const GoldenOrder& order, Reference& reference) {
  if (auto cached = open_cached_golden(order, cached_golden_path(order, reference.producer(), cache_))) {
    return std::move(*cached);
  }
  announce(model, order);
  return make(order, reference);
}

}  // namespace gfxcheck
