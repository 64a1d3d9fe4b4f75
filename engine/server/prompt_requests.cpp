#include "engine/server/prompt_requests.hpp"

#include <nlohmann/json.hpp>

namespace gfxcheck::server {

std::optional<PromptTokens> tokenize(const Connection& connection, const Prompt& prompt, bool has_template) {
  using nlohmann::json;
  PromptTokens result{.has_template = has_template && !prompt.users_turn.empty()};
  std::string text = prompt.users_turn;
  const json chat{{"messages", json::array({{{"role", "user"}, {"content", prompt.users_turn}}})}};
  if (result.has_template &&
      connection.post_all("/apply-template", std::vector(1, chat),
                          [&](size_t, const json& answer) { answer.at("prompt").get_to(text); })) {
    return std::nullopt;
  }
  const json request{{"content", text + prompt.rest}, {"add_special", true}};
  if (connection.post_all("/tokenize", std::vector(1, request),
                          [&](size_t, const json& answer) { answer.at("tokens").get_to(result.tokens); })) {
    return std::nullopt;
  }
  return result;
}

}  // namespace gfxcheck::server
