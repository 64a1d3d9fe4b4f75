#include "validation/own_prompt.hpp"

#include <algorithm>

#include "model/chat_forms.hpp"
#include "model/tokenizer.hpp"
#include "validation/suite.hpp"

namespace gfxcheck {
namespace {

ScenarioSpec spec_for(const CheckedModel& model, const std::string& name) {
  ScenarioSpec spec = spec_named(name);
  spec.steps.front().tokens = spec.steps.back().tokens = {static_cast<int>(model.prompt.size())};
  return spec;
}

}  // namespace

std::optional<PromptTokens> own_tokens_for(const Gguf& model, const Prompt& prompt) {
  const std::unique_ptr<Tokenizer> tokenizer = Tokenizer::of(model.metadata());
  if (!tokenizer) {
    return std::nullopt;
  }
  const auto chat =
      prompt.users_turn.empty() ? std::nullopt : in_usual_chat_form(model.metadata(), prompt.users_turn);
  return PromptTokens{tokenizer->encode(chat.value_or(prompt.users_turn) + prompt.rest), chat.has_value()};
}

CheckedModel with_own_prompt(const CheckedModel& model, const std::string& text, const Engine& engine,
                             Progress& progress) {
  progress.wait_started(fmt::format("Turning your prompt into tokens for {}", model.name));
  std::optional<PromptTokens> read = engine.tokenize(model.gguf, {text});
  if (!read) {
    read = own_tokens_for(model.gguf, {text});
    if (read && has_chat_template(model.gguf.metadata())) {
      progress.note(fmt::format(
          "This engine did not run the chat template of {}, so your prompt {}.", model.name,
          read->has_template ? "has the usual form of that family of templates" : "is read as plain text"));
    }
  }
  if (!read || read->tokens.empty() || !model.gguf.has_tokens(read->tokens)) {
    throw bad_input(
        "your prompt can't be turned into tokens of {}. Name a llama.cpp build that loads this model with "
        "--engine.",
        model.name);
  }
  CheckedModel prompted = model.with_prompt(std::move(read->tokens));
  if (const auto lack = prompted.why_cannot_run(spec_for(prompted, own_prompt_scenario))) {
    throw bad_input("your prompt has {} tokens, which leaves {} no room to answer. {} Shorten the prompt.",
                    prompted.prompt.size(), model.name, *lack);
  }
  return prompted;
}

std::vector<ScenarioSpec> own_prompt_specs(const CheckedModel& model, const Engine& engine) {
  std::vector<ScenarioSpec> specs;
  for (const char* start : {"", "flash-"}) {
    ScenarioSpec& spec = specs.emplace_back(spec_for(model, std::string(start) + own_prompt_scenario));
    const auto is_refused = [&] {
      return std::holds_alternative<std::string>(engine.adapt(spec.with_tokens(), model.gguf));
    };
    if (is_refused()) {
      // The user's own micro-batch can replace only the usual one.
      spec.settings.micro_batch = Settings().micro_batch;
    }
    if (is_refused()) {
      // Some servers only generate.
      spec.steps = {spec.steps.back()};
    }
  }
  return specs;
}

}  // namespace gfxcheck
