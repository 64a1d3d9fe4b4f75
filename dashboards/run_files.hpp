#pragma once

#include "matrix/gate.hpp"
#include "report/report.hpp"
#include "validation/progress.hpp"

// junit.xml and report.html. A verdict stands even if these can't be written, so that only gives a note.
namespace gfxcheck {

// Before a run, so that one that is killed leaves no earlier run's pass behind.
void remove_run_files(const fs::path& folder);

void write_run_files(const Report& report, const fs::path& folder, Progress& progress);
void write_run_files(const MatrixResult& result, const fs::path& folder, Progress& progress);

}  // namespace gfxcheck
