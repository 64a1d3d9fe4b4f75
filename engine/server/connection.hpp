#pragma once

#include <functional>

#include <nlohmann/json_fwd.hpp>

#include "engine/engine.hpp"
#include "support/json_input.hpp"

namespace gfxcheck::server {

// JSON over HTTP, to one server.
struct Connection {
  std::string base_url;
  std::string api_key;
  // Asked while a reply is awaited, with the seconds waited so far.
  std::function<bool(double)> keep_waiting;
  // If set, it is told of each answer to post_all.
  std::function<void()> on_answer;
  // We started it, so each sequence can be kept in a slot of its own.
  bool is_ours = false;
  // If set, post_all names this model in each request, which a llama-server in router mode needs.
  std::string routed_model;

  // Null unless the server answers with success and JSON.
  nlohmann::json get(const std::string& path) const;
  nlohmann::json post(const std::string& path, const nlohmann::json& body) const;

  // Sends the bodies all at once, and hands each answer to `read`, in order.
  // An answer that `read` can't make sense of is our trouble, not the engine's fault.
  std::optional<Failure> post_all(const std::string& path, const std::vector<nlohmann::json>& bodies,
                                  const std::function<void(size_t, const nlohmann::json&)>& read) const;
};

// JSON has no NaN, so servers write null for it.
float number_or_nan(const nlohmann::json& value);

}  // namespace gfxcheck::server
