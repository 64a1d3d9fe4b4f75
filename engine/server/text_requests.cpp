#include "engine/server/text_requests.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace gfxcheck::server {
namespace {

using nlohmann::json;

// No server gives a request less room than this, unless it is told to.
constexpr int smallest_usual_context = 2048;

struct Completion {
  struct Piece {
    std::string text;
    float log_probability = 0;
    // Only llama.cpp tells it.
    std::optional<Token> token;
  };
  std::string text;
  std::vector<Piece> pieces;
  std::optional<size_t> prompt_tokens;
};

Completion read_completion(Dialect dialect, const json& answer) {
  const bool ollama = dialect == Dialect::ollama;
  Completion completion{
      (ollama ? answer.at("response") : answer.at("choices").at(0).at("text")).get<std::string>()};
  if (const json& count = json_at(answer, ollama ? "/prompt_eval_count" : "/usage/prompt_tokens");
      count.is_number_unsigned()) {
    completion.prompt_tokens = count.get<size_t>();
  }
  for (const json& entry : json_at(answer, ollama ? "/logprobs" : "/choices/0/logprobs/content")) {
    completion.pieces.push_back({entry.at("token").get<std::string>(), number_or_nan(entry.at("logprob"))});
    if (const json& id = json_at(entry, "/id"); id.is_number_integer()) {
      completion.pieces.back().token = id.get<Token>();
    }
  }
  // OpenAI's older form has two lists.
  if (const json& lists = json_at(answer, "/choices/0/logprobs");
      completion.pieces.empty() && lists.contains("token_logprobs")) {
    for (size_t index = 0; index < lists.at("token_logprobs").size(); ++index) {
      completion.pieces.push_back({lists.at("tokens").at(index).get<std::string>(),
                                   number_or_nan(lists.at("token_logprobs").at(index))});
    }
  }
  return completion;
}

Generation generation_of(const TextServer& server, const std::string& prompt, const Completion& completion) {
  const Tokenizer& tokenizer = *server.tokenizer;
  Generation generation{tokenizer.encode(prompt)};
  for (const Completion::Piece& piece : completion.pieces) {
    const auto alike = server.tokens_by_text.find(piece.text);
    if (alike == server.tokens_by_text.end()) {
      break;
    }
    const Tokens& candidates = alike->second;
    const bool is_told = piece.token && std::ranges::count(candidates, *piece.token) != 0;
    if (!is_told && candidates.size() > 1) {
      generation.lookalikes[generation.tokens.size()] = candidates[1];
    }
    generation.tokens.push_back(is_told ? *piece.token : candidates.front());
    generation.log_probabilities.push_back(piece.log_probability);
  }
  // The pieces name the very tokens, unless some were broken characters or were left out.
  const std::string named = tokenizer.decode(generation.tokens);
  if (completion.text.starts_with(named) && named.size() * 2 > completion.text.size()) {
    return generation;
  }
  const Tokens whole = tokenizer.encode(prompt + completion.text);
  const auto first_new = std::ranges::mismatch(whole, generation.prompt).in1;
  return {.prompt = Tokens(whole.begin(), first_new),
          .tokens = Tokens(first_new, whole.end()),
          .from_text = true};
}

// Why the server's answer may be to another prompt than the one of `sent` tokens.
std::optional<Failure> prompt_mismatch(const TextServer& server, const Completion& completion, size_t sent) {
  if (completion.prompt_tokens > sent) {
    return Failure{
        Failure::Kind::harness,
        fmt::format(
            "read a prompt of {} tokens as {}, so it adds a template or holds another model. Check both",
            sent, *completion.prompt_tokens)};
  }
  // Some servers leave out of their count the tokens that they had cached, which is at most the short
  // prompts of earlier cases. Others cut a long prompt without a word. Ollama is told not to.
  constexpr size_t most_cached = 64;
  if (server.dialect == Dialect::openai && sent > smallest_usual_context &&
      completion.prompt_tokens.value_or(0) + most_cached < sent) {
    return Failure{
        Failure::Kind::unsupported,
        fmt::format("does not show that it read all {} tokens of the prompt, so its context may be "
                    "too small",
                    sent)};
  }
  return std::nullopt;
}

bool is_refusal_of_length(const Failure& failure) {
  static const RE2 too_long(
      R"((?i)context (?:length|size|window)|too long|longer than|maximum model length)");
  return RE2::PartialMatch(failure.log, too_long);
}

}  // namespace

TextServer::TextServer(Dialect its_dialect, std::string name, const Gguf& model)
    : dialect(its_dialect), model_name(std::move(name)), tokenizer(Tokenizer::of(model.metadata())) {
  if (tokenizer) {
    tokens_by_text = tokenizer->tokens_by_text();
  }
}

// Every sampler that servers turn on by default is turned off.
json TextServer::request(const std::string& prompt, int count, int length) const {
  const json greedy{{"temperature", 0},
                    {"top_k", 1},
                    {"repeat_penalty", 1},
                    {"presence_penalty", 0},
                    {"frequency_penalty", 0}};
  json body{{"model", model_name}, {"prompt", prompt}, {"stream", false}};
  if (dialect == Dialect::openai) {
    body.update(greedy);
    body.update({{"max_tokens", count}, {"logprobs", 1}, {"rep_pen", 1}});
    return body;
  }
  body.update({{"raw", true}, {"logprobs", true}, {"options", greedy}});
  body["options"]["num_predict"] = count;
  // Ollama would cut the prompt to its usual context. A larger one makes it load the model again.
  if (length > smallest_usual_context) {
    constexpr int room = 256;
    body["options"]["num_ctx"] = length + room;
    body["truncate"] = false;
  }
  return body;
}

// Without the space that SentencePiece puts first, since it will put it back.
std::string TextServer::text_of_prompt(const Tokens& prompt) const {
  std::string text = tokenizer->decode(prompt);
  return text.starts_with(' ') && tokenizer->encode(text) != prompt ? text.substr(1) : text;
}

std::optional<Failure> run_with_text(const Connection& connection, const TextServer& server,
                                     const Scenario& scenario, Capture& capture) {
  capture.begin(scenario);
  for (const Step& step : scenario.steps) {
    const auto& generate = std::get<step::Generate>(step);
    std::vector<std::string> prompts;
    std::vector<json> bodies;
    bodies.reserve(generate.prompts.size());
    for (const Tokens& prompt : generate.prompts) {
      bodies.push_back(server.request(prompts.emplace_back(server.text_of_prompt(prompt)), generate.count,
                                      scenario.length()));
    }
    std::optional<Failure> mismatch;
    const auto failure = connection.post_all(server.route(), bodies, [&](size_t index, const json& answer) {
      const Completion completion = read_completion(server.dialect, answer);
      if (auto found = prompt_mismatch(server, completion, server.tokenizer->encode(prompts[index]).size())) {
        mismatch = std::move(found);
      } else {
        capture.generated(generation_of(server, prompts[index], completion));
      }
    });
    if (failure && scenario.length() > smallest_usual_context && is_refusal_of_length(*failure)) {
      return Failure{Failure::Kind::unsupported,
                     fmt::format("has a context that is too small for {} tokens", scenario.length())};
    }
    if (failure || mismatch) {
      return failure ? failure : mismatch;
    }
  }
  return std::nullopt;
}

}  // namespace gfxcheck::server
