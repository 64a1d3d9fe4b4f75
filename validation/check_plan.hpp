#pragma once

#include <deque>

#include "validation/case_plan.hpp"
#include "validation/check.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {

// The models that a check will run, and their cases. Making it writes the canaries that it needs.
class CheckPlan {
public:
  struct Item {
    const CheckedModel* model;
    ModelPlan plan;
  };

  // The engine and the options must outlive it.
  CheckPlan(const Engine& engine, const CheckOptions& options, const std::vector<Device>& devices,
            const Cache& cache);
  CheckPlan(const CheckPlan&) = delete;
  CheckPlan& operator=(const CheckPlan&) = delete;

  // The cases that plan_speed will add, which needs large canaries to be written.
  std::vector<CaseResult> foresee_speed() const;
  void plan_speed(Progress& progress);

  const std::vector<Device>& devices() const { return devices_; }
  // These need no model.
  const std::vector<CaseResult>& probes() const { return probes_; }
  const std::vector<Item>& items() const { return items_; }
  const PlanRecord& record() const { return record_; }
  // Only for a model that is timed.
  const Workload& workload_of(const CheckedModel& model) const { return workloads_.at(&model); }
  size_t timed_rates() const { return timed_rates_; }

private:
  void plan_probes();
  void plan_models();
  std::vector<Device> timed_devices() const;
  Words timed_canaries() const;
  void add_item(const CheckedModel& model, ModelPlan model_plan);

  const Engine& engine_;
  const CheckOptions& options_;
  const Suite suite_;
  const std::vector<Device> devices_;
  const Cache& cache_;
  std::vector<CaseResult> probes_;
  std::deque<CheckedModel> canaries_;
  std::vector<Item> items_;
  std::map<const CheckedModel*, Workload> workloads_;
  PlanRecord record_;
  size_t timed_rates_ = 0;
};

}  // namespace gfxcheck
