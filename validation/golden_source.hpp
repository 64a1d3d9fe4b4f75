#pragma once

#include "engine/llama/llama_engine.hpp"
#include "validation/progress.hpp"
#include "validation/subject.hpp"

namespace gfxcheck {

// From this size on, a golden is slow to make.
inline constexpr uint64_t large_model_parameters = 100'000'000;

// Where goldens come from: the user's files, the cache, the built-in reference or a trusted build.
class GoldenSource {
public:
  // The trusted build is started, with its GPUs hidden, only if a model needs it.
  GoldenSource(const Cache& cache, std::optional<llama::Build> trusted, EngineOptions options,
               Progress& progress)
      : cache_(cache), trusted_(std::move(trusted)), options_(std::move(options)), progress_(progress) {}

  // Refuses a file that is damaged, or is for none of these models.
  void add_file(const fs::path& path, const std::vector<Subject>& subjects);

  void add(const Golden& golden) { files_.insert_or_assign(golden.header().model_sha256, golden); }

  std::unique_ptr<Reference> reference_for(const Subject& subject);

  // One that needs no computing. Refuses a user's file that lacks what the order needs.
  std::optional<Golden> find(const GoldenOrder& order, const Reference& reference) const;
  // Whether the user gave a file for this model that lacks some of the order's positions.
  bool given_file_lacks(const GoldenOrder& order) const;
  void announce(const Subject& subject, const GoldenOrder& order);
  // Into the cache.
  std::variant<Golden, Failure> make(const GoldenOrder& order, Reference& reference) const;
  // Whatever files the user gave.
  std::variant<Golden, Failure> cached_or_made(const Subject& subject, const GoldenOrder& order,
                                               Reference& reference);

private:
  const Cache& cache_;
  std::optional<llama::Build> trusted_;
  EngineOptions options_;
  Progress& progress_;
  std::unique_ptr<Engine> trusted_engine_;
  std::map<std::string, Golden> files_;
};

}  // namespace gfxcheck
