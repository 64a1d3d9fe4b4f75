#include "engine/server/connection.hpp"

#include <limits>

#include <nlohmann/json.hpp>

#include "support/http.hpp"
#include "support/stopwatch.hpp"

namespace gfxcheck::server {
namespace {

using nlohmann::json;

json answer_to(const Connection& connection, const std::string& path, std::optional<std::string> body) {
  const Stopwatch waiting;
  const HttpReply reply = send_all({{connection.base_url + path, std::move(body), connection.api_key}}, [&] {
                            return connection.keep_waiting(waiting.seconds());
                          }).front();
  const json answer = json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  return reply.ok() && !answer.is_discarded() ? answer : json();
}

Failure failure_of(const HttpReply& reply, bool gave_up) {
  if (reply.status == 0) {
    return gave_up ? Failure{Failure::Kind::timed_out, "gave no answer in time"}
                   : Failure{Failure::Kind::crashed, fmt::format("dropped the connection ({})", reply.body)};
  }
  // 4xx says that the request was at fault, and 503 that the server is busy. 502 and 504 come from a proxy in
  // between.
  const bool engines_fault = reply.status >= 500 && (reply.status < 502 || reply.status > 504);
  return {engines_fault ? Failure::Kind::refused : Failure::Kind::harness,
          fmt::format("answered with HTTP status {}: {:.300}", reply.status, reply.body), reply.body};
}

}  // namespace

json Connection::get(const std::string& path) const {
  return answer_to(*this, path, std::nullopt);
}

json Connection::post(const std::string& path, const json& body) const {
  return answer_to(*this, path, body.dump());
}

std::optional<Failure> Connection::post_all(const std::string& path, const std::vector<json>& bodies,
                                            const std::function<void(size_t, const json&)>& read) const {
  std::vector<HttpRequest> requests;
  requests.reserve(bodies.size());
  for (json body : bodies) {
    if (!routed_model.empty()) {
      body["model"] = routed_model;
    }
    requests.push_back({base_url + path, body.dump(-1, ' ', false, json::error_handler_t::replace), api_key});
  }
  const Stopwatch waiting;
  bool gave_up = false;
  const std::vector<HttpReply> replies = send_all(requests, [&] {
    gave_up = !keep_waiting(waiting.seconds());
    return !gave_up;
  });
  for (size_t index = 0; index < replies.size(); ++index) {
    if (!replies[index].ok()) {
      return failure_of(replies[index], gave_up);
    }
    if (on_answer) {
      on_answer();
    }
    try {
      read(index, json::parse(replies[index].body));
    } catch (const json::exception& cause) {
      return Failure{
          Failure::Kind::harness,
          fmt::format("gave an answer that we can't read ({}). Check the server's address and version",
                      cause.what())};
    }
  }
  return std::nullopt;
}

float number_or_nan(const json& value) {
  return value.is_null() ? std::numeric_limits<float>::quiet_NaN() : value.get<float>();
}

}  // namespace gfxcheck::server
