#include "validation/golden_source.hpp"

#include <algorithm>

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {

void GoldenSource::add_file(const fs::path& path, const std::vector<Subject>& subjects) {
  const Golden golden(path);
  const GoldenHeader& header = golden.header();
  if (std::ranges::none_of(subjects, [&](const Subject& subject) {
        return subject.sha256 == header.model_sha256 &&
               subject.model.vocabulary_size() == header.codec.vocabulary();
      })) {
    throw bad_input("the golden {} is for another model, whose SHA-256 is {}. Give that model with --model.",
                    path.string(), header.model_sha256);
  }
  add(golden);
}

std::unique_ptr<Reference> GoldenSource::reference_for(const Subject& subject) {
  auto builtin = builtin_reference(subject.model);
  if (auto* reference = std::get_if<std::unique_ptr<Reference>>(&builtin)) {
    return std::move(*reference);
  }
  if (!trusted_) {
    throw bad_input(
        "the built-in reference lacks {}, which {} needs. Name a trusted llama.cpp build with --reference.",
        std::get<std::string>(builtin), subject.name);
  }
  if (!trusted_engine_) {
    trusted_engine_ = llama::make_cpu_engine(*trusted_, options_);
  }
  return trusted_reference(*trusted_engine_, subject.model);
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

void GoldenSource::announce(const Subject& subject, const GoldenOrder& order) {
  if (subject.seed && subject.model.parameter_count() < large_model_parameters) {
    return;
  }
  const GoldenCost cost = estimate_cost(order);
  progress_.note(
      fmt::format("The golden for {} needs about {}, and {} of memory beside the {} model. It is made once.",
                  subject.name, human_seconds(std::max(1.0, cost.seconds)), human_bytes(cost.memory),
                  human_bytes(subject.model.size_in_bytes())));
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

std::variant<Golden, Failure> GoldenSource::cached_or_made(const Subject& subject, const GoldenOrder& order,
                                                           Reference& reference) {
  if (auto cached = open_cached_golden(order, cached_golden_path(order, reference.producer(), cache_))) {
    return std::move(*cached);
  }
  announce(subject, order);
  return make(order, reference);
}

}  // namespace gfxcheck
