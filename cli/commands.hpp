#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "causes/bisect/bisection.hpp"
#include "runners/cell_folder.hpp"
#include "support/system.hpp"
#include "validation/check_setup.hpp"

// Each command's arguments, and the call that carries it out. command_line.cpp is the only file that
// includes the argument parser, which is slow to compile.
namespace gfxcheck::cli {

enum class ExitCode { pass = 0, fault = 1, bad_input = 2, no_verdict = 125, interrupted = 130 };

inline ExitCode exit_code_of(Verdict verdict) {
  if (verdict == Verdict::untested) {
    return ExitCode::no_verdict;
  }
  return verdict == Verdict::pass ? ExitCode::pass : ExitCode::fault;
}

ExitCode run_command_line(const Words& words);
// The same, but it reports our own failure to the user and does not throw it.
ExitCode run_whole_program(const Words& words);
// Checks the GPU, opens the report, and waits for Enter.
ExitCode run_for_double_click();

struct RuntimeArguments {
  std::string driver;
  std::string rocm;
  Words variables;
  Words wrapper;
};
Runtime runtime_of(const RuntimeArguments& arguments);
// This program's own, with what the arguments choose.
Environment environment_of(const RuntimeArguments& arguments);

inline constexpr const char* default_out_folder = "gfxcheck-out";

struct CheckArguments {
  // Its runtime is not set yet.
  CheckRequest request;
  RuntimeArguments runtime;
  bool for_bisect = false;
  std::string out;
  bool json = false;
  // As typed, up to the engine's flags.
  Words command_line;

  // Only check and locate have these.
  std::optional<std::string> prompt;
  std::string prompt_file;

  // Only check has these.
  bool lists = false;
  bool shows_margins = false;

  // Only locate has these.
  std::string report;
  Words other_drivers;
  Words other_rocms;
  bool brief = false;

  // Only bisect has this. Its check is `request`.
  BisectRequest bisection;
};
CheckRequest request_of(const CheckArguments& arguments);
// The same for check and locate, which also take a prompt and a pasted llama.cpp command line.
CheckRequest personal_request_of(CheckArguments arguments, Progress& progress);
fs::path out_folder(const CheckArguments& arguments, Progress& progress);
ExitCode check(const CheckArguments& arguments);
ExitCode bench(const CheckArguments& arguments);
ExitCode locate(const CheckArguments& arguments);
ExitCode bisect(const CheckArguments& arguments);

struct CompareArguments {
  std::string first;
  std::string second;
  bool json = false;
};
ExitCode compare(const CompareArguments& arguments);

struct MatrixArguments {
  std::string file;
  Words cells;
  // Globs.
  Words engines;
  Words pins;
  // Who reads the output, if not a person.
  std::string consumer;
  // Its folder is not set yet.
  RunOptions run;
  std::string out;
  bool slurm = false;
  // For `matrix run`, the reports of earlier runs.
  Words reports;
  std::string index;
  bool bisects = false;
  // For `matrix history`, the folder of the night whose news is to be posted.
  std::string night;
  // The URL of GFXCHECK_WEBHOOK.
  std::optional<std::string> webhook;
  // Only `matrix prune` has these two.
  size_t runs_to_keep = 30;
  bool yes = false;
  std::string markdown;
  std::string junit;
  bool json = false;
};
ExitCode matrix_plan(const MatrixArguments& arguments);
ExitCode matrix_run(const MatrixArguments& arguments);
ExitCode matrix_history(const MatrixArguments& arguments);
ExitCode matrix_prune(const MatrixArguments& arguments);
ExitCode gate(const MatrixArguments& arguments);
MatrixResult gate_reports(const MatrixArguments& arguments, const ReportSet& reports);

struct DashboardArguments {
  // Its file is empty if there is to be no gate.
  MatrixArguments matrix;
  Words reports;
  std::string out;
  bool json = false;
};
ExitCode dashboard(const DashboardArguments& arguments);
// Empty if no file is named. Refuses a file with a mistake.
std::function<MatrixResult(const ReportSet&)> gate_of(const MatrixArguments& arguments);

struct SubmitArguments {
  Words reports;
  std::string markdown;
  std::string folder;
  std::string collector;
  bool yes = false;
  bool verifies = false;
  bool with_prompt = false;
  bool json = false;
};
ExitCode submit(const SubmitArguments& arguments);

struct ServeArguments {
  MatrixArguments matrix;
  std::string database = "gfxcheck-reports.sqlite";
  std::string address = "127.0.0.1";
  uint16_t port = 8740;
  std::string token_file;
  size_t rate = 60;
  double megabytes = 8;
  double storage_megabytes = 20000;
  bool behind_proxy = false;
  Words removals;
  bool json = false;
};
ExitCode serve(const ServeArguments& arguments);

struct AuditArguments {
  Words inputs;
  Words targets;
  std::string policy;
  std::string rocm;
  bool json = false;
};
ExitCode audit_files(const AuditArguments& arguments);

struct ExplainArguments {
  std::string log;
  bool json = false;
};
ExitCode explain(const ExplainArguments& arguments);

struct DoctorArguments {
  RuntimeArguments runtime;
  double timeout = 30;
  bool json = false;
};
ExitCode doctor(const DoctorArguments& arguments);

struct GoldenArguments {
  std::string golden;
  std::string model;
  std::string suite = "quick";
  uint64_t seed = 1;
  std::string reference;
  std::string out;
  bool json = false;
};
ExitCode make_golden(const GoldenArguments& arguments);
ExitCode show_golden(const GoldenArguments& arguments);
ExitCode verify_golden(const GoldenArguments& arguments);

struct GenerateArguments {
  std::string model;
  std::string prompt;
  std::string device = "CPU";
  RuntimeArguments runtime;
  bool allow_software = false;
  int tokens = 64;
  bool json = false;
};
ExitCode generate(const GenerateArguments& arguments);

}  // namespace gfxcheck::cli
