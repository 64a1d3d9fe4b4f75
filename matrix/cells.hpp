#pragma once

#include "matrix/matrix.hpp"

namespace gfxcheck {

struct CheckRequest;

// One combination of a matrix's entries. It points into the matrix.
struct Cell {
  const Matrix* matrix = nullptr;
  const EngineEntry* engine = nullptr;
  const TargetEntry* target = nullptr;
  // Null on the axes that it lacks.
  const RuntimeEntry* driver = nullptr;
  const RuntimeEntry* rocm = nullptr;
  const ModelEntry* model = nullptr;
  // Empty if any will do.
  std::string backend;
  CellNames names;
  // Empty if the gate does not require it.
  std::string required_suite;

  bool is_audit() const { return !target->has_hardware; }
  // On a software driver, or on the CPU.
  bool is_software() const { return !is_gpu_target(target->name); }
  bool needs_gpu() const { return !is_audit() && !is_software(); }

  // The cell's entries as one, in the order engine, target, driver, ROCm, model. Their flags and labels are
  // joined. If two set the device or the same variable, the later one wins. Their wrappers nest, with the
  // driver's or ROCm's outermost, since that is the container in which an emulator would run.
  AxisEntry merged() const;
  std::vector<Expectation> expectations() const;
  // The suite that a gate judges it by, whether or not the gate requires it.
  const std::string& gate_suite() const { return required_suite.empty() ? matrix->suite : required_suite; }
  TargetBuild build() const { return engine->build_for(target->name); }
  // The matrix's "only", without the globs that are for other cells' models.
  Words case_globs() const;
};

struct MatrixPlan {
  std::vector<Cell> cells;
  // How many combinations were left out, for each reason.
  std::map<std::string, size_t> dropped;
};

MatrixPlan plan_matrix(const Matrix& matrix);

// Those whose id matches one of the globs in any letter case, or all if there are none. Refuses a glob that
// matches nothing.
std::vector<Cell> select_cells(std::vector<Cell> cells, const Words& globs);

// The check that a cell stands for. It inherits no variable that could change its results.
CheckRequest request_for(const Cell& cell, const std::string& suite);

}  // namespace gfxcheck
