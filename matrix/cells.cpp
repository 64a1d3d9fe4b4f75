#include "matrix/cells.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <re2/re2.h>

#include "host/backend.hpp"
#include "host/packages.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"
#include "validation/check_setup.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

constexpr size_t most_combinations = 1'000'000;

std::array<const AxisEntry*, 5> entries_of(const Cell& cell) {
  return {cell.engine, cell.target, cell.driver, cell.rocm, cell.model};
}

std::string name_or_empty(const AxisEntry* entry) {
  return entry != nullptr ? entry->name : "";
}

// From the outermost to the innermost.
std::vector<Words> wrappers_of(const Cell& cell) {
  std::vector<Words> wrappers;
  for (const AxisEntry* entry :
       std::array<const AxisEntry*, 5>{cell.driver, cell.rocm, cell.engine, cell.target, cell.model}) {
    if (entry != nullptr && !entry->wrapper.empty()) {
      wrappers.push_back(entry->wrapper);
    }
  }
  return wrappers;
}

// Whether a glob of cases may match one of a cell with that model entry, which may be null.
bool may_select_model(const std::string& glob, const ModelEntry* model) {
  Words names;
  if (model == nullptr || model->with_canaries) {
    std::ranges::copy(canary_recipes() | std::views::keys, std::back_inserter(names));
  }
  if (model != nullptr && !model->source.empty()) {
    names.push_back(model_name_of(Source::parse(model->source).place));
  }
  return std::ranges::any_of(
      names, [&](const std::string& name) { return matches_glob(glob.substr(0, glob.find('/')), name); });
}

// An axis with no entries still gives one cell.
template <class T>
std::vector<const T*> choices_in(const std::vector<T>& entries) {
  std::vector<const T*> choices;
  std::ranges::transform(entries, std::back_inserter(choices), [](const T& entry) { return &entry; });
  return choices.empty() ? std::vector<const T*>{nullptr} : choices;
}

// Fit for a file, a test, a shell and an artifact. A digest keeps apart the names that don't fit.
std::string id_of(const Cell& cell) {
  const CellNames& names = cell.names;
  const bool shares_engine = cell.engine->backends.size() > 1 && cell.backend != backend::vulkan;
  Words parts{names.engine,
              names.target,
              names.driver,
              cell.rocm != nullptr ? "rocm-" + names.rocm : "",
              shares_engine && cell.rocm == nullptr ? lower_case(cell.backend) : "",
              names.model};
  std::erase(parts, "");
  const std::string exact = join(parts, {"\0", 1});
  std::ranges::transform(parts, parts.begin(), slug);
  std::string id = join(parts, "_");
  if (join(parts, {"\0", 1}) == exact && id.front() != '.' && id.front() != '-' && id.back() != '.') {
    return id;
  }
  return fmt::format("{}_{}", id.substr(id.find_first_not_of(".-_")), sha256(bytes_of(exact)).substr(0, 8));
}

std::optional<std::string> why_left_out(const Cell& cell) {
  static const RE2 software_driver("(?i)lvp|lavapipe|swiftshader");
  static const RE2 amd_driver("(?i)radeon|radv|amd");
  for (const AxisEntry* entry : entries_of(cell)) {
    if (entry != nullptr && !entry->is_for(cell.target->name)) {
      return "an engine, driver, ROCm or model whose \"targets\" list does not have that target";
    }
  }
  if (cell.is_audit()) {
    return std::nullopt;
  }
  const Words devices = cell.merged().devices;
  if (!devices.empty() && backend::of_device(devices.front()) != cell.backend && !cell.backend.empty()) {
    return "a device of another back end";
  }
  if (!cell.matrix->only.empty() && cell.case_globs().empty()) {
    return "a model that \"only\" leaves out";
  }
  if (cell.backend == backend::cuda || (cell.backend == backend::cpu && !cell.is_software())) {
    return "a gfx target under a back end that is not AMD's";
  }
  if (cell.backend == backend::rocm && cell.is_software() && devices.empty()) {
    return "ROCm on the software target";
  }
  if (cell.driver != nullptr && cell.driver->targets.empty() &&
      RE2::PartialMatch(cell.driver->path.filename().string(),
                        cell.is_software() ? amd_driver : software_driver)) {
    return cell.is_software() ? "a GPU's driver on the software target" : "a software driver on a GPU";
  }
  return std::nullopt;
}

class Planner {
public:
  explicit Planner(const Matrix& matrix) : matrix_(matrix) {}

  MatrixPlan plan() && {
    const size_t runtimes = matrix_.drivers.size() + matrix_.rocms.size();
    if (static_cast<double>(matrix_.engines.size() * matrix_.targets.size()) *
            static_cast<double>(std::max<size_t>(runtimes, 1) * std::max<size_t>(matrix_.models.size(), 1)) >
        most_combinations) {
      throw bad_input("{} has more than a million combinations. Split it.", matrix_.file.string());
    }
    for (const EngineEntry& engine : matrix_.engines) {
      for (const TargetEntry& target : matrix_.targets) {
        add_pair({&matrix_, &engine, &target});
      }
    }
    for (const auto& [selector, suite] : matrix_.requirements) {
      if (std::ranges::none_of(
              plan_.cells, [&, &rule = selector](const Cell& cell) { return rule.selects(cell.names); })) {
        throw bad_input("{}this requires no cell that there is. See gfxcheck matrix plan.", selector.place);
      }
    }
    return std::move(plan_);
  }

private:
  Words backends_for(const Cell& cell) const {
    const Words devices = cell.merged().devices;
    const std::string named = devices.empty() ? "" : backend::of_device(devices.front());
    if (named == backend::cpu || (!named.empty() && cell.engine->backends.empty())) {
      return {named};
    }
    Words backends = cell.engine->backends;
    if (backends.empty() && !matrix_.drivers.empty()) {
      backends.emplace_back(backend::vulkan);
    }
    if (cell.engine->backends.empty() && !matrix_.rocms.empty()) {
      backends.emplace_back(backend::rocm);
    }
    return backends.empty() ? Words{""} : backends;
  }

  void drop(const std::string& reason, size_t count = 1) {
    if (count > 0) {
      plan_.dropped[reason] += count;
    }
  }

  void add_pair(Cell cell) {
    const Words backends = backends_for(cell);
    const auto has = [&](const char* name) { return std::ranges::count(backends, name) != 0; };
    if (cell.is_audit()) {
      const bool may_hold_code =
          capabilities_of(cell.engine->source).has_own_files && (has(backend::rocm) || has(""));
      if (may_hold_code && !cell.is_software()) {
        add(cell);
      } else {
        drop("an audit of a build with no HIP code");
      }
      return;
    }
    drop("a ROCm version under a build that is not for ROCm", has(backend::rocm) ? 0 : matrix_.rocms.size());
    drop("a Vulkan driver under a build that is not for Vulkan",
         has(backend::vulkan) ? 0 : matrix_.drivers.size());
    const std::vector<RuntimeEntry> none;
    for (const std::string& name : backends) {
      cell.backend = name;
      for (const RuntimeEntry* driver : choices_in(name == backend::vulkan ? matrix_.drivers : none)) {
        for (const RuntimeEntry* rocm : choices_in(name == backend::rocm ? matrix_.rocms : none)) {
          for (const ModelEntry* model : choices_in(matrix_.models)) {
            std::tie(cell.driver, cell.rocm, cell.model) = std::tie(driver, rocm, model);
            add(cell);
          }
        }
      }
    }
  }

  void add(Cell cell) {
    cell.names = {"",
                  cell.engine->name,
                  cell.target->name,
                  name_or_empty(cell.driver),
                  name_or_empty(cell.rocm),
                  name_or_empty(cell.model)};
    if (const auto reason = why_left_out(cell)) {
      return drop(*reason);
    }
    if (std::ranges::any_of(matrix_.exclusions,
                            [&](const Selector& rule) { return rule.selects(cell.names); })) {
      return drop("excluded");
    }
    cell.names.id = id_of(cell);
    if (!ids_.insert(lower_case(cell.names.id)).second) {
      throw bad_input("two cells of {} would both be called {}. Rename one of their entries.",
                      matrix_.file.string(), cell.names.id);
    }
    cell.required_suite = matrix_.requirements.empty() ? matrix_.suite : "";
    for (const auto& [selector, suite] : matrix_.requirements) {
      if (selector.selects(cell.names) && !suite_includes(cell.required_suite, suite)) {
        cell.required_suite = suite;
      }
    }
    plan_.cells.push_back(std::move(cell));
  }

  const Matrix& matrix_;
  MatrixPlan plan_;
  std::unordered_set<std::string> ids_;
};

}  // namespace

bool Selector::selects(const CellNames& names) const {
  const auto allows = [](const std::set<std::string>& chosen, const std::string& name) {
    return chosen.empty() || chosen.contains(name);
  };
  return allows(engines, names.engine) && allows(targets, names.target) && allows(drivers, names.driver) &&
         allows(rocms, names.rocm) && allows(models, names.model);
}

AxisEntry Cell::merged() const {
  AxisEntry all;
  for (const AxisEntry* entry : entries_of(*this)) {
    if (entry != nullptr) {
      all.devices = entry->devices.empty() ? all.devices : entry->devices;
      for (const auto& [name, value] : entry->variables) {
        all.variables[name] = value;
      }
      std::ranges::copy(entry->flags, std::back_inserter(all.flags));
      std::ranges::copy(entry->labels, std::back_inserter(all.labels));
    }
  }
  for (const Words& wrapper : wrappers_of(*this)) {
    std::ranges::copy(wrapper, std::back_inserter(all.wrapper));
  }
  return all;
}

Words Cell::case_globs() const {
  Words globs = matrix->only;
  // A glob that is for no model at all stays, so that the check refuses it.
  std::erase_if(globs, [&](const std::string& glob) {
    return !may_select_model(glob, model) &&
           std::ranges::any_of(matrix->models,
                               [&](const ModelEntry& other) { return may_select_model(glob, &other); });
  });
  return globs;
}

std::vector<Expectation> Cell::expectations() const {
  std::vector<Expectation> known;
  for (const auto& [selector, expectation] : matrix->expectations) {
    if (selector.selects(names)) {
      known.push_back(expectation);
    }
  }
  return known;
}

MatrixPlan plan_matrix(const Matrix& matrix) {
  return Planner(matrix).plan();
}

std::vector<Cell> select_cells(std::vector<Cell> cells, const Words& globs) {
  std::set<std::string> unused(globs.begin(), globs.end());
  std::erase_if(cells, [&](const Cell& cell) {
    bool chosen = globs.empty();
    for (const std::string& glob : globs) {
      if (matches_glob(lower_case(glob), lower_case(cell.names.id))) {
        chosen = true;
        unused.erase(glob);
      }
    }
    return !chosen;
  });
  if (!unused.empty()) {
    throw bad_input("there is no cell \"{}\". See the ids with gfxcheck matrix plan.", *unused.begin());
  }
  return cells;
}

CheckRequest request_for(const Cell& cell, const std::string& suite) {
  const AxisEntry merged = cell.merged();
  CheckRequest request{.engine = cell.build().source,
                       .engine_flags = merged.flags,
                       .devices = merged.devices,
                       .runtime = {.variables = merged.variables},
                       .allow_software = cell.is_software(),
                       .suite = suite,
                       .only = cell.case_globs(),
                       .policy = cell.matrix->policy,
                       .timeout = cell.matrix->timeout};
  request.backend = cell.backend;
  for (Words wrapper : wrappers_of(cell)) {
    // A program with no folder in its name is on PATH.
    if (fs::path(wrapper.front()).has_parent_path()) {
      wrapper.front() = (cell.matrix->file.parent_path() / wrapper.front()).string();
    }
    std::ranges::copy(wrapper, std::back_inserter(request.runtime.wrapper));
  }
  request.is_emulated = cell.target->is_emulated;
  if (cell.driver != nullptr && !cell.driver->path.empty()) {
    request.runtime.vulkan_driver = cell.driver->path;
  }
  if (cell.rocm != nullptr && !cell.rocm->path.empty()) {
    request.runtime.rocm = cell.rocm->path;
  }
  if (cell.model != nullptr && !cell.model->source.empty()) {
    request.models = {cell.model->source};
    request.with_canaries = cell.model->with_canaries;
    request.goldens = cell.model->golden.empty() ? Words() : Words{cell.model->golden};
    request.reference = cell.model->reference;
  }
  for (const auto& variable : current_environment()) {
    if (!is_harmless_variable(variable.first)) {
      request.runtime.unset.push_back(variable.first);
    }
  }
  return request;
}

}  // namespace gfxcheck
