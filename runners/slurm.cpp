#include "runners/slurm.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include <re2/re2.h>

#include "matrix/inputs.hpp"
#include "report/report_folder.hpp"
#include "support/child_process.hpp"
#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// Slurm's default MaxArraySize is 1001.
constexpr size_t longest_array = 1000;

struct JobArray {
  Words options;
  // Indices into the cells.
  std::vector<size_t> tasks;
  fs::path folder;
  std::optional<ChildProcess> sbatch;

  fs::path log() const { return folder / "sbatch.log"; }
  std::string id() const {
    std::string number;
    RE2::PartialMatch(read_file(log()), R"((?m)^(\d+)(?:;.*)?$)", &number);
    return number;
  }
};

std::string script_for(const JobArray& array, const std::vector<Cell>& cells, const Words& pins,
                       const RunOptions& options) {
  Words ids;
  for (const size_t task : array.tasks) {
    ids.push_back(cells[task].names.id);
  }
  Words command{own_program().string(), "matrix", "run", cells.front().matrix->file.string(),
                "--out=" + fs::absolute(options.out).string()};
  if (options.for_gate || !options.suite.empty()) {
    command.push_back(options.for_gate ? "--for-gate" : "--suite=" + options.suite);
  }
  for (const std::string& pin : pins) {
    command.push_back("--pin=" + pin);
  }
  return fmt::format("#!/bin/sh\nset -- {}\nshift \"$SLURM_ARRAY_TASK_ID\"\nexec {} --cell=\"$1\"\n",
                     shell_command(ids), shell_command(command));
}

void submit(JobArray& array, const fs::path& sbatch, const std::string& script) {
  write_file(array.folder / "job.sh", bytes_of(script));
  Words arguments{"--wait", "--parsable", "--job-name=gfxcheck", "--output=%a.log",
                  fmt::format("--array=0-{}", array.tasks.size() - 1)};
  std::ranges::copy(array.options, std::back_inserter(arguments));
  arguments.emplace_back("job.sh");
  array.sbatch.emplace(Command{sbatch, arguments, current_environment(), array.log(), "", array.folder});
}

void wait_for(const std::list<JobArray>& arrays) {
  for (const JobArray& array : arrays) {
    while (!array.sbatch->exit() && !interrupted()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
  for (const JobArray& array : arrays) {
    if (interrupted() && !array.id().empty()) {
      const ChildProcess cancel(
          {find_program("scancel"), {array.id()}, current_environment(), array.folder / "scancel.log"});
      for (const Stopwatch waited; !cancel.exit() && waited.seconds() < 10;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
  }
  throw_if_interrupted();
}

std::string why_no_report(const JobArray& array, size_t task) {
  constexpr size_t tail = 300;
  const fs::path log = array.id().empty() ? array.log() : array.folder / fmt::format("{}.log", task);
  return fmt::format("Its Slurm job left no report. {} ends: {}", log.string(), trim(read_tail(log, tail)));
}

}  // namespace

Words slurm_options(const Cell& cell) {
  Words options = cell.matrix->slurm_options;
  for (const std::string& option : cell.needs_gpu() ? cell.matrix->slurm_gpu_options : Words()) {
    options.push_back(replace_all(option, "{target}", cell.target->name));
  }
  return options;
}

MatrixResult run_on_slurm(const std::vector<Cell>& cells, const Words& pins, const RunOptions& options,
                          Progress& progress) {
  const fs::path sbatch = find_program("sbatch");
  Inputs inputs;
  MatrixResult result;
  std::list<JobArray> arrays;
  for (const Cell& cell : cells) {
    result.cells.push_back(or_trouble(cell, [&] {
      const CellFolder folder(cell, options);
      Report start = blank_report(cell, options);
      start.cell = inputs.record_for(cell);
      CellResult so_far = folder.result(*start.cell);
      if (options.again || so_far.status > CellStatus::unchecked) {
        // So that an earlier run's report is not taken for this one's.
        folder.begin_run(start);
        const auto open = std::ranges::find_if(arrays, [wanted = slurm_options(cell)](const JobArray& array) {
          return array.options == wanted && array.tasks.size() < longest_array;
        });
        JobArray& array = open != arrays.end() ? *open : arrays.emplace_back();
        array.options = slurm_options(cell);
        array.tasks.push_back(result.cells.size());
      }
      return so_far;
    }));
  }
  for (JobArray& array : arrays) {
    array.folder = fs::absolute(new_run_folder(options.out / "slurm"));
    submit(array, sbatch, script_for(array, cells, pins, options));
    progress.note(fmt::format("Submitted a job array of {}. Its logs are in {}.", array.tasks.size(),
                              array.folder.string()));
  }
  wait_for(arrays);
  for (const JobArray& array : arrays) {
    for (size_t task = 0; task < array.tasks.size(); ++task) {
      const Cell& cell = cells[array.tasks[task]];
      result.cells[array.tasks[task]] = or_trouble(cell, [&] {
        CellResult found = CellFolder(cell, options).result(inputs.record_for(cell));
        return found.status == CellStatus::missing ? troubled_cell(cell, why_no_report(array, task)) : found;
      });
    }
  }
  return result;
}

}  // namespace gfxcheck
