#include "validation/model_examination.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "embedded/story_txt.hpp"
#include "model/chat_forms.hpp"
#include "model/weight_damage.hpp"
#include "validation/own_prompt.hpp"

namespace gfxcheck {
namespace {

constexpr size_t guesses = 5;
// docs/gibberish.md has the measurements behind it.
constexpr double least_foreseen = 0.6;

// Raise the number in a name when the way to find that answer changes.
template <class Answer>
Answer remembered(const CheckedModel& model, const char* name, const Cache& cache,
                  const std::function<Answer()>& find) {
  const fs::path memo = cache.examinations() / fmt::format("{}.{}.json", model.sha256, name);
  try {
    return nlohmann::json::parse(read_tail(memo, size_t{16} << 20U)).get<Answer>();
  } catch (const nlohmann::json::exception&) {
    Answer answer = find();
    if (answer != Answer()) {
      write_file(memo, bytes_of(nlohmann::json(answer).dump(-1, ' ', true,
                                                            nlohmann::json::error_handler_t::replace)));
    }
    return answer;
  }
}

std::string some_of(const Words& tensors) {
  constexpr size_t most_named = 6;
  return tensors.size() <= most_named
             ? join(tensors, ", ")
             : fmt::format("{} and {}", join({tensors.begin(), tensors.begin() + most_named}, ", "),
                           counted(tensors.size() - most_named, "more tensor"));
}

std::string how_to_verify(const CheckedModel& model) {
  const Words& flags = model.gguf.adjustments();
  std::string files;
  for (const fs::path& part : model.gguf.paths()) {
    files += " " + shell_quote(part.string());
  }
  return fmt::format(
      "{}To verify the download, compare the output of {}{} with the SHA-256 on the page that it came from. "
      "If they differ, download it again. If not, try a file from another source.",
      flags.empty() ? "" : fmt::format("Try it without {} first. ", shell_command(flags)), os.digest_command,
      files);
}

// A model that has not learnt English has no token for most of its common words.
bool is_made_for_english(const Metadata& metadata) {
  const auto languages = metadata.texts("general.languages");
  const auto is_english = [](std::string_view name) {
    return name.starts_with("en") || name == "multilingual";
  };
  if (!languages.empty() && std::ranges::none_of(languages, is_english)) {
    return false;
  }
  const std::vector<std::string_view> pieces = metadata.texts("tokenizer.ggml.tokens");
  return std::ranges::all_of(
      split("the and was that with they said there little very", " "), [&](const std::string& word) {
        // These are the marks for a space, in SentencePiece and in byte-level BPE.
        return std::ranges::any_of(Words{"▁" + word, "Ġ" + word, " " + word}, [&](const std::string& piece) {
          return std::ranges::count(pieces, piece) != 0;
        });
      });
}

Tokens tokens_of(const CheckedModel& model, const Engine& engine, const Prompt& prompt) {
  std::optional<PromptTokens> read = own_tokens_for(model.gguf, prompt);
  if (!read || (!prompt.users_turn.empty() && !read->has_template)) {
    read = engine.tokenize(model.gguf, prompt);
  }
  return read && model.gguf.has_tokens(read->tokens) ? read->tokens : Tokens();
}

// Ranks, and not probabilities, because a chat model may be far too sure of its own way to say things.
std::optional<double> share_foreseen(Reference& reference, const Tokens& tokens, size_t judged) {
  if (judged == 0 || tokens.size() <= judged) {
    return std::nullopt;
  }
  Stream stream{tokens};
  for (size_t position = tokens.size() - 1 - judged; position + 1 < tokens.size(); ++position) {
    stream.positions.push_back(static_cast<int>(position));
  }
  size_t foreseen = 0;
  const auto failure = reference.evaluate({stream}, [&](size_t row, std::span<const float> logits) {
    const float right = logits[tokens[stream.positions[row] + 1]];
    foreseen += std::cmp_less_equal(
                    std::ranges::count_if(logits, [&](float other) { return !(other < right); }), guesses)
                    ? 1
                    : 0;
  });
  return failure ? std::nullopt : std::optional(static_cast<double>(foreseen) / static_cast<double>(judged));
}

// One share for each way in which the story was tried.
std::vector<double> read_story(const CheckedModel& model, Reference& reference, const Engine& engine) {
  const std::string story = trim(embedded::story_txt);
  const Tokens plain = tokens_of(model, engine, {.rest = story});
  const size_t judged = std::max<size_t>(plain.size(), 2) - 2;
  const std::optional<double> share = share_foreseen(reference, plain, judged);
  if (!share || *share >= least_foreseen || !has_chat_template(model.gguf.metadata())) {
    return share ? std::vector{*share} : std::vector<double>();
  }
  // Some chat models can only write a reply. If we can't ask for one, we can't say.
  const auto as_reply =
      share_foreseen(reference, tokens_of(model, engine, {"Tell me a story.", story}), judged);
  return as_reply ? std::vector{*share, *as_reply} : std::vector<double>();
}

}  // namespace

FileDamage examine_file(const CheckedModel& model, const Cache& cache) {
  using Lists = std::map<std::string, Words>;
  constexpr const char* non_finite = "NaN or infinity";
  auto lists = remembered<Lists>(model, "file-1", cache, [&] {
    const WeightDamage damage = find_weight_damage(model.gguf);
    return Lists{{"runs of zeros", damage.with_zeros},
                 {non_finite, damage.not_finite},
                 {"huge numbers", damage.too_large}};
  });
  Words signs;
  for (const auto& [sign, tensors] : lists) {
    if (!tensors.empty()) {
      signs.push_back(fmt::format("It has {} in {}.", sign, some_of(tensors)));
    }
  }
  if (const uint64_t surplus = model.gguf.surplus_bytes(); surplus > 0) {
    signs.push_back(fmt::format("It is {} longer than its header says.", counted(surplus, "byte")));
  }
  if (signs.empty()) {
    return {};
  }
  return {{warning(finding_class::suspect_model,
                   fmt::format("The file of {} is probably damaged. {}", model.name, join(signs, " ")),
                   how_to_verify(model))},
          !lists[non_finite].empty()};
}

Examination examine_reading(const CheckedModel& model, Reference& reference, const Engine& engine,
                            const Cache& cache) {
  Examination examination{.has_chat_template = has_chat_template(model.gguf.metadata()),
                          .context = model.gguf.dimension("context_length").value_or(0)};
  // Another engine under test may have been the reference, and a wrong one.
  const std::string name = "story-1" + reference.producer().sha256;
  const auto shares = remembered<std::vector<double>>(model, name.c_str(), cache, [&] {
    return is_made_for_english(model.gguf.metadata()) ? read_story(model, reference, engine)
                                                      : std::vector<double>();
  });
  if (!shares.empty()) {
    examination.foreseen = std::ranges::max(shares);
    examination.english = examination.foreseen >= least_foreseen ? English::good : English::bad;
  }
  return examination;
}

Findings judge_reading(const CheckedModel& model, const Examination& examination) {
  if (examination.english != English::bad) {
    return {};
  }
  return {warning(
      finding_class::suspect_model,
      fmt::format("{} reads plain English badly even on the CPU. It foresees {:.0f}% of a simple story's "
                  "tokens, where a sound English model foresees over {:.0f}%.",
                  model.name, 100 * *examination.foreseen, 100 * least_foreseen),
      how_to_verify(model))};
}

}  // namespace gfxcheck
