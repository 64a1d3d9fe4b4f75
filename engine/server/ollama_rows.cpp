#include "engine/server/ollama_rows.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "engine/server/one_row_requests.hpp"
#include "support/text_input.hpp"

namespace gfxcheck::server {
namespace {

using nlohmann::json;

json top_tokens_request(const TextServer& server, const std::string& prompt, int count, int length) {
  constexpr int most_offered = 20;
  json body = server.request(prompt, count, length);
  body["top_logprobs"] = most_offered;
  return body;
}

// An entry is left out unless its text names exactly one token.
std::vector<Likely> top_tokens_in(const TextServer& server, const json& answer) {
  std::vector<Likely> top;
  for (const json& entry : json_at(answer, "/logprobs/0/top_logprobs")) {
    const auto alike = server.tokens_by_text.find(entry.at("token").get<std::string>());
    if (alike != server.tokens_by_text.end() && alike->second.size() == 1) {
      top.push_back({alike->second.front(), number_or_nan(entry.at("logprob"))});
    }
  }
  return top;
}

// The rows are kept until the end, since a capture must first be told which of them will come.
class TopTokenRequests {
public:
  TopTokenRequests(const Connection& connection, const TextServer& server, const Scenario& scenario)
      : connection_(connection), server_(server), scenario_(as_one_row_requests(scenario)) {}

  std::optional<Failure> run(Capture& capture) {
    std::optional<Failure> failure;
    for (size_t index = 0; !failure && index < scenario_.steps.size(); ++index) {
      if (auto* decode = std::get_if<step::Decode>(&scenario_.steps[index])) {
        failure = ask(index, *decode);
      } else if (const auto* forget = std::get_if<step::Forget>(&scenario_.steps[index])) {
        failure = histories_.refusal_of(*forget);
      }
    }
    capture.begin(scenario_);
    for (const auto& [place, top] : rows_) {
      capture.top_of_row(place, top);
    }
    return failure ? failure : want_of_rows();
  }

private:
  std::optional<Failure> ask(size_t step_index, step::Decode& step) {
    std::vector<json> bodies;
    std::vector<Segment*> sent;
    for (Segment& segment : step.segments) {
      const Tokens& history = histories_.continue_with(segment);
      const std::string prompt = server_.text_of_prompt(history);
      wanted_ += segment.outputs;
      if (server_.tokenizer->encode(prompt) == history && valid_utf8(prompt) == prompt) {
        bodies.push_back(top_tokens_request(server_, prompt, 1, scenario_.length()));
        sent.push_back(&segment);
        asked_ += segment.outputs;
      } else {
        segment.outputs = 0;
      }
    }
    return connection_.post_all(server_.route(), bodies, [&](size_t index, const json& answer) {
      Segment& segment = *sent[index];
      const json& count = json_at(answer, "/prompt_eval_count");
      reads_more_tokens_ = reads_more_tokens_ || (count.is_number() && count > segment.end());
      std::vector<Likely> top = top_tokens_in(server_, answer);
      if (segment.outputs > 0 && !top.empty() && !reads_more_tokens_) {
        rows_.emplace_back(RowPlace{step_index, segment.sequence, segment.end() - 1}, std::move(top));
      } else {
        segment.outputs = 0;
      }
    });
  }

  // A few rows are no evidence for a whole case.
  std::optional<Failure> want_of_rows() const {
    if (reads_more_tokens_) {
      return Failure{
          Failure::Kind::harness,
          "read more tokens than we sent, so it adds a template or holds another model. Check both"};
    }
    if (2 * asked_ < wanted_) {
      return Failure{Failure::Kind::unsupported,
                     "takes only text, and would read this case's text as other tokens"};
    }
    if (2 * std::ssize(rows_) < asked_) {
      return Failure{Failure::Kind::harness,
                     fmt::format("gave log-probabilities for only {} of {} requests. Read its log",
                                 rows_.size(), asked_)};
    }
    return std::nullopt;
  }

  const Connection& connection_;
  const TextServer& server_;
  Scenario scenario_;
  Histories histories_;
  std::vector<std::pair<RowPlace, std::vector<Likely>>> rows_;
  int wanted_ = 0;
  int asked_ = 0;
  bool reads_more_tokens_ = false;
};

}  // namespace

bool gives_top_tokens(const Connection& connection, const TextServer& server) {
  constexpr int count = 4;
  const json answer = connection.post(server.route(), top_tokens_request(server, "One, two,", count, count));
  return !json_at(answer, "/logprobs/0/top_logprobs").empty();
}

std::optional<Failure> run_with_top_tokens(const Connection& connection, const TextServer& server,
                                           const Scenario& scenario, Capture& capture) {
  return TopTokenRequests(connection, server, scenario).run(capture);
}

}  // namespace gfxcheck::server
