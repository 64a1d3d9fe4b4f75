#include <algorithm>

#include "causes/locate/steps.hpp"

namespace gfxcheck {
namespace {

// A subtle fault shows only in a median, which takes this many rows.
constexpr int rows_wanted = 8;

class Shrinker {
public:
  Shrinker(const TrialRunner& runner, Trial& trial) : runner_(runner), trial_(trial) {}

  // Each setting goes back to its default, if the fault stays.
  void simplify_settings() {
    using Change = void (*)(Trial&);
    for (const Change change : std::initializer_list<Change>{
             [](Trial& trial) {
               trial.spec.settings.placement = Placement::one_device;
               trial.devices.resize(1);
             },
             [](Trial& trial) { trial.spec.settings.unified_cache = false; },
             [](Trial& trial) { trial.spec.settings.f32_cache = false; },
             [](Trial& trial) { trial.spec.settings.kv = KvType::f16; },
             [](Trial& trial) {
               trial.spec.settings.flash_attention = trial.spec.settings.kv != KvType::f16;
             }}) {
      Trial simpler = trial_;
      change(simpler);
      if (simpler.spec.settings != trial_.spec.settings && is_allowed(simpler) && runner_.fails(simpler)) {
        trial_ = simpler;
      }
    }
  }

  std::optional<BatchShape> smallest_shape() {
    const int largest = largest_batch();
    std::optional<BatchShape> shape = smallest_batch(0, largest);
    if (!shape) {
      // It takes a context. Find the smallest batch that fails at the end, and then how early that can be.
      shape = smallest_batch(runner_.length(), largest);
      if (shape) {
        shape->context =
            first_failing(0, shape->context, [&](int context) { return BatchShape{context, shape->batch}; });
      }
    }
    if (shape) {
      trial_ = trial_for(*shape);
    }
    return shape;
  }

private:
  // The user's flags would overrule the change.
  bool is_allowed(const Trial& trial) const {
    const auto adapted = runner_.setup.engine().adapt(trial.spec.with_tokens(), runner_.model.gguf);
    return adapted == decltype(adapted)(trial.spec.settings);
  }

  int largest_batch() const {
    int largest = 1;
    for (const StepSpec& step : trial_.spec.steps) {
      largest = std::max(largest, step.tokens.empty() ? 0 : std::ranges::max(step.tokens));
    }
    return std::min(largest, trial_.spec.settings.micro_batch);
  }

  int batches_of(int batch) const {
    return std::min((rows_wanted + batch - 1) / batch, runner_.length() / batch);
  }

  Trial trial_for(const BatchShape& shape) const {
    Trial trial = trial_;
    trial.spec.steps = {{.phase = "batch", .tokens = {shape.batch}, .times = batches_of(shape.batch)}};
    if (shape.context > 0) {
      trial.spec.steps.insert(trial.spec.steps.begin(), {.tokens = {shape.context}, .logits = 0});
    }
    Trial alone = trial;
    alone.spec.settings.sequences = 1;
    return is_allowed(alone) ? alone : trial;
  }

  // Between one that passes and one that fails, a place where it starts to.
  int first_failing(int passing, int failing, const std::function<BatchShape(int)>& shape_at) const {
    while (failing - passing > 1) {
      const int middle = (passing + failing) / 2;
      (runner_.fails(trial_for(shape_at(middle))) ? failing : passing) = middle;
    }
    return failing;
  }

  // After as much of `context` as leaves room for it. Kernels change at powers of two, and just after them.
  std::optional<BatchShape> smallest_batch(int context, int largest) const {
    const auto shape_at = [&](int batch) {
      return BatchShape{std::min(context, runner_.length() - batch * batches_of(batch)), batch};
    };
    int passing = 0;
    for (const int rung : {1, 2, 8, 9, 33, 128, 512, largest}) {
      if (const int batch = std::min(rung, largest); batch > passing) {
        if (runner_.fails(trial_for(shape_at(batch)))) {
          return shape_at(first_failing(passing, batch, shape_at));
        }
        passing = batch;
      }
    }
    return std::nullopt;
  }

  const TrialRunner& runner_;
  Trial& trial_;
};

}  // namespace

SmallestSetup shrink(const TrialRunner& runner, Trial& trial) {
  Shrinker shrinker(runner, trial);
  shrinker.simplify_settings();
  const std::optional<BatchShape> shape = shrinker.smallest_shape();
  return {trial.spec.settings, shape};
}

}  // namespace gfxcheck
