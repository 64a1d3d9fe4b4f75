#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "dashboards/terminal_lines.hpp"
#include "engine/factory.hpp"
#include "golden/reference.hpp"
#include "model/tokenizer.hpp"
#include "report/json_output.hpp"
#include "support/text.hpp"
#include "validation/checked_model.hpp"
#include "validation/device_choice.hpp"
#include "validation/judges/failure_judge.hpp"

namespace gfxcheck::cli {
namespace {

// Keeps the tokens, and shows them as they come.
class Writer : public Capture {
public:
  Writer(const Tokenizer& tokenizer, bool prints) : tokenizer_(tokenizer), prints_(prints) {}

  void begin(const Scenario& /*scenario*/) override {}
  void row(const RowPlace& /*place*/, std::span<const float> /*logits*/) override {}
  void top_of_row(const RowPlace& /*place*/, std::span<const Likely> /*top*/) override {}
  void generated(const Generation& /*generation*/) override {}

  bool wants_more_after(Token token) override {
    if (tokenizer_.ends_text(token)) {
      return false;
    }
    tokens.push_back(token);
    show(tokenizer_.decode({&token, 1}));
    return true;
  }

  void show(std::string_view text) const {
    if (prints_) {
      fmt::print("{}", replace_all(text, "\x1b", "\\x1b"));
      std::fflush(stdout);
    }
  }

  Tokens tokens;

private:
  const Tokenizer& tokenizer_;
  bool prints_;
};

ExitCode complain_of(const Findings& faults) {
  fmt::print(stderr, "{}", terminal_text({finding_lines(faults)}));
  return ExitCode::fault;
}

}  // namespace

ExitCode generate(const GenerateArguments& arguments) {
  const DeviceRequest request{{arguments.device}, arguments.allow_software};
  require_well_formed(request);
  const Gguf model(find_model(arguments.model));
  const std::unique_ptr<Engine> engine = make_control({environment_of(arguments.runtime)});
  const std::unique_ptr<Tokenizer> tokenizer = Tokenizer::of(model.metadata());
  const bool on_cpu = lower_case(arguments.device) == lower_case(cpu_device);
  const auto lack = on_cpu && !std::holds_alternative<std::string>(builtin_reference(model))
                        ? std::nullopt
                        : engine->lacks(model);
  if (lack || !tokenizer) {
    throw bad_input("the built-in engine lacks {}. Use llama.cpp for this model.",
                    lack.value_or("this model's tokenizer"));
  }
  const Tokens prompt = tokenizer->encode(arguments.prompt);
  if (prompt.empty()) {
    throw bad_input("the prompt is empty, and this model has no start token. Give some text.");
  }
  const auto choice = choose_devices(engine->info(), request);
  if (const auto* faults = std::get_if<Findings>(&choice)) {
    return complain_of(*faults);
  }
  const Scenario scenario{.steps = {step::Generate{{prompt}, arguments.tokens}}};
  const Launch launch{&model, {std::get<std::vector<Device>>(choice).front().name}, {}, scenario.length()};
  Writer writer(*tokenizer, !arguments.json);
  writer.show(arguments.prompt);
  const Outcome outcome = engine->open(launch)->run(scenario, writer);
  writer.show("\n");
  if (outcome.failure) {
    CaseResult result;
    judge_failure(*outcome.failure, result);
    if (result.status != Status::fail) {
      throw trouble("{}", result.detail);
    }
    return complain_of(result.findings);
  }
  if (arguments.json) {
    fmt::print("{}", json_text({{"format", 1},
                                {"prompt_tokens", prompt},
                                {"tokens", writer.tokens},
                                {"text", tokenizer->decode(writer.tokens)}}));
  }
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
