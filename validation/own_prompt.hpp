#pragma once

#include "validation/checked_model.hpp"
#include "validation/progress.hpp"

namespace gfxcheck {

// By our own tokenizer, with the usual chat form of the model's family. Nothing if we lack the tokenizer.
std::optional<PromptTokens> own_tokens_for(const Gguf& model, const Prompt& prompt);

// The model with the user's text, by the engine's template and tokenizer if it has them.
// Refuses a text that can't be turned into tokens, or that the model has no room for.
CheckedModel with_own_prompt(const CheckedModel& model, const std::string& text, const Engine& engine,
                             Progress& progress);

// For a model that has a prompt. Each is in the fullest form that the engine takes.
std::vector<ScenarioSpec> own_prompt_specs(const CheckedModel& model, const Engine& engine);

}  // namespace gfxcheck
