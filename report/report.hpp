#pragma once

#include <optional>
#include <string>
#include <vector>

#include "golden/golden.hpp"
#include "host/inventory.hpp"
#include "host/runtime.hpp"
#include "report/audit_result.hpp"
#include "report/bisection_record.hpp"
#include "report/case_result.hpp"
#include "report/cell_record.hpp"
#include "report/location_record.hpp"

namespace gfxcheck {

struct EngineRecord {
  std::string label;
  // It is gfxcheck's own engine, so its pass says nothing about the user's.
  bool is_control = false;
  // It was a server that was already running.
  bool was_running = false;
  // --engine or --server, as it was given.
  std::string source;
  std::string sha256;
  Words flags;
  // The variables in its environment that are known to change results.
  Environment variables;
  // The names of those that gfxcheck, or a product such as Ollama, set for it.
  Words added_variables;
  Words libraries;
};

// The build that `bench` compared the engine with.
struct OtherBuild {
  std::string label;
  std::string sha256;
};

// What can't be shown about a device is left empty.
struct DeviceRecord {
  // llama.cpp's name, such as Vulkan0.
  std::string name;
  std::string description;
  DeviceKind kind = DeviceKind::unknown;
  // The gfx target of the card itself, whatever an override makes the runtime say.
  std::string gfx;
  // The Vulkan driver.
  std::string driver;
  std::string driver_version;

  // Whether a software driver or an emulator stands in for a GPU. The CPU stands in for nothing.
  bool imitates_gpu() const { return kind >= DeviceKind::emulated && name != cpu_device; }
};

// The HIP runtime that the engine loaded.
struct LoadedRocm {
  std::string runtime;
  std::string version;
};

// How the reference, running a model, reads plain English.
enum class English { unknown, good, bad };
std::string_view name_of(English english);

// What is known of a user's model apart from any engine.
struct Examination {
  English english = English::unknown;
  // The share of a story's tokens that were among the model's five likeliest. Nothing if it was not tried.
  std::optional<double> foreseen;
  bool has_chat_template = false;
  // The context that it was trained on. 0 if the file does not say.
  int context = 0;
};

struct ModelRecord {
  std::string name;
  bool is_canary = false;
  std::string path;
  std::string sha256;
  std::string architecture;
  // Nothing until the model has a golden.
  std::optional<Producer> golden_producer;
  // The JSON does not have this.
  fs::path golden_file;
  // By device: the operations, with their types, of the cases that were judged.
  std::map<std::string, Words> operations;
  // For a user's model: those of them that no canary of this run reached. A device on which no canary was
  // judged is absent.
  std::map<std::string, Words> operations_beyond_canaries;
  std::optional<Examination> examination;
};

// What was decided before any case ran. A case's id is listed once for each device.
struct PlanRecord {
  Words run;
  Words not_applicable;
};

// Who made a report that was shared. A report from anyone but a trusted runner never satisfies a gate.
enum class Origin { community, runner };

std::string_view name_of(Origin origin);

// The record of one run of `check`, `bench` or a matrix's cell. It holds facts. policy.hpp turns them into a
// verdict.
struct Report {
  // The report of a cell that is only audited has no more than `started`, `complete`, `audit` and `cell`.
  bool is_audit = false;
  // In UTC, as RFC 3339.
  std::string started;
  double seconds = 0;
  // False while cases remain.
  bool complete = false;
  std::string suite;
  uint64_t seed = 0;
  Words only;
  // What --op chose, each as "MUL_MAT" or "MUL_MAT:q4_K".
  Words operations;
  // The user's own text. A shared report has it only if they ask.
  std::string prompt;
  EngineRecord engine;
  Runtime runtime;
  std::optional<OtherBuild> against;
  Inventory host;
  // The audit of a HIP build, from before it ran.
  std::optional<audit::Audit> audit;
  // The devices that were checked.
  std::vector<DeviceRecord> devices;
  std::optional<LoadedRocm> rocm;
  std::vector<ModelRecord> models;
  // These are about the run as a whole. A fault always belongs to a case.
  Findings warnings;
  // Nothing if the run ended before it had a plan.
  std::optional<PlanRecord> plan;
  std::vector<CaseResult> cases;
  std::optional<CellRecord> cell;

  // Only a report that was read has this: the verdict and the version that its writer gave it.
  std::optional<DocumentHeader> stored_header;

  // Only a shared report has these. `logs` has the end of each case's log, by the name of its file.
  std::optional<Origin> origin;
  std::map<std::string, std::string> logs;
  std::optional<LocationRecord> location;
  std::optional<BisectionRecord> bisection;

  Findings all_findings() const;
  size_t count(Status status) const;
  // Whether a software driver or an emulator stood in for a GPU.
  bool on_software() const;
  // False if the code that ran the case also made its golden.
  bool has_independent_golden(const CaseResult& result) const;
  // The weakest kind among the devices that `names` lists, with commas between them.
  DeviceKind kind_of_devices(const std::string& names) const;
};

}  // namespace gfxcheck
