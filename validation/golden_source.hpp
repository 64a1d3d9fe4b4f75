#pragma once

#include "engine/engine.hpp"
#include "validation/checked_model.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// From this size on, a golden is slow to make.
inline constexpr uint64_t large_model_parameters = 100'000'000;

// Where goldens come from: the user's files, the cache, the built-in reference or a trusted build.
class GoldenSource {
public:
  // Starts a trusted build with its GPUs hidden. It is called only if a model needs that build. Empty if
  // there is none.
  using TrustedEngineMaker = std::function<std::unique_ptr<Engine>()>;

  GoldenSource(const Cache& cache, TrustedEngineMaker make_trusted, Progress& progress)
      : cache_(cache), make_trusted_(std::move(make_trusted)), progress_(progress) {}

  // For --reference. Refuses what is not an engine that can make goldens.
  static TrustedEngineMaker trusted_engine_named(const std::string& name, EngineOptions options,
                                                 const Cache& cache);

  // Refuses a file that is damaged, or is for none of these models.
  void add_file(const fs::path& path, const std::vector<CheckedModel>& models);

  void add(const Golden& golden) { files_.insert_or_assign(golden.header().model_sha256, golden); }

  std::unique_ptr<Reference> reference_for(const CheckedModel& model);

  // A golden that needs no computing. Refuses a user's file that lacks what the order needs.
  std::optional<Golden> find(const GoldenOrder& order, const Reference& reference) const;
  // Whether the user gave a file for this model that lacks some of the order's positions.
  bool given_file_lacks(const GoldenOrder& order) const;
  void announce(const CheckedModel& model, const GoldenOrder& order);
  // Makes the golden in the cache.
  std::variant<Golden, Failure> make(const GoldenOrder& order, Reference& reference) const;
  // It ignores the files that the user gave.
  std::variant<Golden, Failure> cached_or_made(const CheckedModel& model, const GoldenOrder& order,
                                               Reference& reference);

private:
  const Cache& cache_;
  TrustedEngineMaker make_trusted_;
  Progress& progress_;
  std::unique_ptr<Engine> trusted_engine_;
  std::map<std::string, Golden> files_;
};

}  // namespace gfxcheck
