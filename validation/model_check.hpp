#pragma once

#include "validation/check_plan.hpp"
#include "validation/check_record.hpp"

namespace gfxcheck {

// What the checks of all the models share. All of it must outlive the queue's jobs.
struct CheckContext {
  const Engine& engine;
  const CheckOptions& options;
  const CheckPlan& plan;
  GoldenSource& goldens;
  const Cache& cache;
  Progress& progress;
  CheckRecord& record;
  CaseQueue& queue;
};

CaseResult blank_case(const CheckedModel& model, const CaseGroup& group, const ScenarioSpec& spec);

// Gets a model's golden, and puts its cases in the queue.
void check_model(const CheckContext& context, const CheckPlan::Item& item);

}  // namespace gfxcheck
