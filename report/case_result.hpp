#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "report/json_output.hpp"
#include "report/speed.hpp"
#include "report/status.hpp"
#include "support/text.hpp"

namespace gfxcheck {

inline constexpr const char* own_prompt_scenario = "own-prompt";

struct WrongRow {
  int sequence = 0;
  int position = 0;
  // The logit that is furthest out, centred. Both values are NaN in a row that is not finite.
  Token token = 0;
  float expected = 0;
  float actual = 0;
};

struct PositionShare {
  int position = 0;
  // The share of the limit that this position used. It is not finite if the row is not.
  float share = 0;
};

// How the logits of one phase compare with the golden.
struct PhaseResult {
  std::string name;
  size_t rows = 0;
  size_t non_finite_rows = 0;
  // Medians over the rows. Nothing if the engine gave no whole rows.
  std::optional<float> error;
  std::optional<float> error_limit;
  // These are from the row that came closest to its limit, or went furthest beyond it.
  float worst_logit = 0;
  float worst_logit_limit = 0;
  float kl_divergence = 0;
  float top1_agreement = 0;
  // The largest share of any limit that was used. Above 1 is wrong.
  float limit_used = 0;
  std::optional<WrongRow> first_wrong;
  std::vector<PositionShare> by_position;
};

struct TextResult {
  std::string prompt;
  std::string text;
  // What the reference writes after the same prompt. It is made only for the user's own prompt, or if the
  // reference disputes a token.
  std::string reference_text;
  size_t tokens = 0;
  // Tokens that the reference puts further below its own choice than rounding can explain.
  size_t disputed = 0;
};

// From the strongest evidence about a GPU to the weakest.
enum class DeviceKind {
  hardware,
  // Nothing shows what the device is, as with a server on another machine.
  unknown,
  // A GPU's own code ran on something that imitates that GPU.
  emulated,
  // The CPU, or a driver that runs on it.
  software,
};

std::string_view name_of(DeviceKind kind);
std::string_view name_of(Proof proof);

// Why a case's result can be believed.
struct Evidence {
  DeviceKind device_kind = DeviceKind::unknown;
  Proof proof = Proof::unrecorded;
  // The device's share of the multiplications by the layers' weights. Nothing for a probe, which has no
  // weights.
  std::optional<double> share;
  // What the CPU computed in place of the device, by ggml's names.
  Words cpu_operations;
  // False if the code under test also made the golden.
  bool has_independent_golden = true;
};

// For a share between 0 and 1. Rounding never turns some into none, or most into all.
double percentage_of(double share);

struct CaseResult {
  std::string model;
  std::string scenario;
  // For a split, the devices with commas between them.
  std::string device;
  Settings settings;
  Status status = Status::error;
  // The skip reason, if the case was skipped.
  std::string reason;
  // Why the case was skipped, or what our own trouble was.
  std::string detail;
  Findings findings;
  std::vector<PhaseResult> phases;
  std::vector<TextResult> texts;
  // Of all the logits and generated tokens that came. Empty if none did, or the engine failed.
  std::string logits_sha256;
  // Nothing if the engine did not show which device did the work.
  std::optional<Evidence> evidence;
  int runs = 0;
  int failed_runs = 0;
  double seconds = 0;
  // The engine's output is in `log` until it is saved. Then `log_file` names its file, relative to the
  // report.
  std::string log;
  std::string log_file;
  // A case has a speed only if all that was timed was right.
  std::optional<Speed> speed;
  // What the case's devices computed. The JSON has this only for each model, in ModelRecord.
  std::map<std::string, std::set<std::string>> operations;

  std::string id() const { return model + "/" + scenario; }
  // Whether it holds logits or text that were compared with a golden.
  bool has_comparisons() const;
  // The largest share of a limit that any phase used. Nothing if no logits were compared.
  std::optional<float> limit_used() const;
  // Whether its text is the user's, and so private.
  bool is_own_prompt() const { return scenario.ends_with(own_prompt_scenario); }
};

// The case's first fault, or else why it has no verdict, as a sentence.
std::string summary_of(const CaseResult& result);

void describe(JsonFields& fields, Settings& settings);
void describe(JsonFields& fields, CaseResult& result);

}  // namespace gfxcheck
