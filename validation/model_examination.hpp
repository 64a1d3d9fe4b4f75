#pragma once

#include "report/report.hpp"
#include "validation/checked_model.hpp"

// Whether a user's model is sound. A damaged one gives the same gibberish on the GPU and in the golden, so no
// case can fail. The cache keeps each answer.
namespace gfxcheck {

struct FileDamage {
  // The warning suspect-model. Empty for a sound file.
  Findings findings;
  bool has_non_finite = false;
};

FileDamage examine_file(const CheckedModel& model, const Cache& cache);

// The reference reads a children's story. `engine` is asked only for tokens.
Examination examine_reading(const CheckedModel& model, Reference& reference, const Engine& engine,
                            const Cache& cache);

// The warning suspect-model, if the model reads badly.
Findings judge_reading(const CheckedModel& model, const Examination& examination);

}  // namespace gfxcheck
