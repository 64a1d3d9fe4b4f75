#include "runners/local.hpp"

#include <algorithm>
#include <future>
#include <list>
#include <mutex>

#include "runners/cell_progress.hpp"
#include "runners/ctest.hpp"
#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "validation/identity.hpp"

namespace gfxcheck {
namespace {

bool is_for_this_system(const Cell& cell) {
  return cell.is_audit() || cell.engine->system().empty() || cell.engine->system() == os.name;
}

std::string why_not_here(const Cell& cell) {
  return is_for_this_system(cell) ? fmt::format("This machine has no {}.", cell.target->name)
                                  : fmt::format("Its build is for {}.", cell.engine->system());
}

class Queue {
public:
  Queue(const std::vector<Cell>& cells, bool insists, const RunOptions& options, Progress& progress)
      : cells_(cells), options_(options), progress_(progress) {
    for (const Cell& cell : cells) {
      const bool has_lane =
          std::ranges::any_of(lanes_, [&](const Lane& lane) { return can_run(lane, cell); });
      if (has_lane || insists) {
        waiting_[has_lane && cell.needs_gpu() ? cell.target->name : software_target].push_back(
            result_.cells.size());
      }
      result_.cells.push_back({{CellStatus::not_run, {why_not_here(cell)}}, cell.names, has_lane || insists});
    }
    for (const Lane& lane : lanes_) {
      ++working_[lane.target];
    }
  }

  MatrixResult run() && {
    std::vector<std::future<void>> threads;
    threads.reserve(lanes_.size());
    for (const Lane& lane : lanes_) {
      threads.push_back(std::async(std::launch::async, [&] { work(lane); }));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
    return std::move(result_);
  }

private:
  void work(const Lane& lane) {
    std::unique_lock lock(mutex_);
    std::list<size_t>& waiting = waiting_[lane.target];
    while (!waiting.empty()) {
      const size_t index = waiting.front();
      waiting.pop_front();
      lock.unlock();
      CellOutcome outcome = run_one(cells_[index], lane);
      lock.lock();
      if (outcome.gpu_is_silent && working_[lane.target] > 1) {
        waiting.push_front(index);
        break;
      }
      result_.cells[index] = std::move(outcome.result);
    }
    --working_[lane.target];
  }

  CellOutcome run_one(const Cell& cell, const Lane& lane) {
    throw_if_interrupted();
    CellProgress progress(cell, progress_, mutex_);
    progress.note(cell.needs_gpu() && can_run(lane, cell) ? "Starting on " + lane.gpu + "." : "Starting.");
    const Stopwatch stopwatch;
    CellOutcome outcome = run_cell(cell, can_run(lane, cell) ? lane.gpu : "", options_, progress);
    progress.note(fmt::format("{}, {}.", name_of(outcome.result.status), human_seconds(stopwatch.seconds())));
    return outcome;
  }

  const std::vector<Cell>& cells_;
  const RunOptions& options_;
  Progress& progress_;
  std::vector<Lane> lanes_ = lanes_of_machine();
  std::mutex mutex_;
  // These go by a lane's target.
  std::map<std::string, std::list<size_t>> waiting_;
  std::map<std::string, int> working_;
  MatrixResult result_;
};

}  // namespace

std::vector<Lane> lanes_of_machine() {
  std::vector<Lane> lanes;
  for (const AmdGpu& gpu : visible_gpus(find_amd_gpus(machine_root()), current_environment())) {
    const Lane lane{gpu_name(gpu), gpu.target.processor};
    if (!lane.target.empty() && gpu_from_ctest(lane.target).value_or(lane.gpu) == lane.gpu) {
      lanes.push_back(lane);
    }
  }
  lanes.push_back({software_gpu, software_target});
  return lanes;
}

bool can_run(const Lane& lane, const Cell& cell) {
  return is_for_this_system(cell) && lane.target == (cell.needs_gpu() ? cell.target->name : software_target);
}

MatrixResult run_locally(const std::vector<Cell>& cells, bool insists, const RunOptions& options,
                         Progress& progress) {
  return Queue(cells, insists, options, progress).run();
}

}  // namespace gfxcheck
