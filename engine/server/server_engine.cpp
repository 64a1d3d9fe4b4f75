#include "engine/server/server_engine.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "engine/llama/user_flags.hpp"
#include "engine/server/model_identity.hpp"
#include "engine/server/ollama_rows.hpp"
#include "engine/server/prompt_requests.hpp"
#include "engine/server/token_requests.hpp"
#include "model/chat_forms.hpp"
#include "support/http.hpp"
#include "support/stopwatch.hpp"

namespace gfxcheck::server {
namespace {

using nlohmann::json;

// A server may load the model, or compile shaders, before it answers, and we can't watch it work.
constexpr double timeout_factor = 10;

// The name of whatever a server computes on, since we can't choose that.
constexpr const char* server_device = "server";

constexpr Capabilities server_capabilities{.can_be_started = false};

std::string base_of(std::string url) {
  if (!is_url(url)) {
    throw bad_input("{} is not a URL. Give the server's address, such as http://127.0.0.1:8080.", url);
  }
  for (const std::string_view ending : {"/", "/v1"}) {
    if (url.ends_with(ending)) {
      url.erase(url.size() - ending.size());
    }
  }
  return url;
}

bool only_generates(const Scenario& scenario) {
  return std::ranges::all_of(scenario.steps,
                             [](const Step& step) { return std::holds_alternative<step::Generate>(step); });
}

class ServerSession : public Session {
public:
  ServerSession(const Connection& connection, const std::optional<TextServer>& text, const Gguf& model)
      : connection_(connection), text_(text), model_(model) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    if (!text_) {
      return run_with_tokens(connection_, model_, scenario, capture);
    }
    Outcome outcome{only_generates(scenario) ? run_with_text(connection_, *text_, scenario, capture)
                                             : run_with_top_tokens(connection_, *text_, scenario, capture)};
    if (!outcome.failure && text_->dialect == Dialect::ollama) {
      outcome.work = ollama_work();
    }
    return outcome;
  }

private:
  // Ollama tells how much of each loaded model is in video memory.
  std::optional<Work> ollama_work() const {
    const json loaded = connection_.get("/api/ps");
    for (const json& entry : json_at(loaded, "/models")) {
      if (json_at(entry, "/name") != text_->model_name || !json_at(entry, "/size_vram").is_number() ||
          !json_at(entry, "/size").is_number()) {
        continue;
      }
      const double share =
          std::clamp(entry["size_vram"].get<double>() / std::max(entry["size"].get<double>(), 1.0), 0.0, 1.0);
      Work work{.shares = {{server_device, share}, {std::string(cpu_device), 1 - share}},
                .proof = Proof::server};
      std::erase_if(work.shares, [](const auto& device) { return device.second == 0; });
      return work;
    }
    return std::nullopt;
  }

  const Connection& connection_;
  const std::optional<TextServer>& text_;
  const Gguf& model_;
};

class ServerEngine : public Engine {
public:
  // The options' flags are those that the server was started with, as far as the user tells us.
  ServerEngine(const std::string& url, const EngineOptions& options, const Gguf& model,
               const std::string& model_sha256)
      : connection_{base_of(url), environment_variable("GFXCHECK_API_KEY").value_or(""),
                    [limit = options.timeout_seconds * timeout_factor](double waited) {
                      return waited < limit;
                    }},
        flags_(options.flags) {
    require_reachable(options.timeout_seconds);
    info_.capabilities = server_capabilities;
    info_.devices = {{server_device, "the server's own device"}};
    json properties = connection_.get("/props");
    if (json_at(properties, "/role") == "router") {
      properties = properties_in_router(model, model_sha256);
    }
    const json version = connection_.get("/api/version");
    // Other servers imitate /props, but don't tell their build.
    if (const json& build = json_at(properties, "/build_info");
        build.is_string() && properties.contains("total_slots")) {
      info_.label = "llama-server " + build.get<std::string>();
      require_llama_server_model(connection_, properties, model, model_sha256);
      const json& context = json_at(properties, "/default_generation_settings/n_ctx");
      context_ = context.is_number_integer() ? context.get<int>() : 0;
      info_.blind_spots = {"A server gives the log-probabilities of a batch's last token only."};
    } else if (const auto name = find_in_ollama(connection_, model_sha256)) {
      info_.label = "Ollama " + (version.contains("version") ? json_at(version, "/version").dump() : "");
      std::erase(info_.label, '"');
      text_.emplace(Dialect::ollama, *name, model);
      gives_top_tokens_ = gives_top_tokens(connection_, *text_);
    } else {
      info_.label = "an OpenAI-compatible server";
      text_.emplace(Dialect::openai, find_by_name(connection_, model), model);
    }
    if (gives_top_tokens_) {
      info_.blind_spots = {
          "Ollama gives only the 20 likeliest tokens after each prompt, and chooses its own batches. For "
          "every canary and all logits, check its llama.cpp with --engine ollama."};
    } else if (text_) {
      info_.blind_spots = {
          "This server takes only text, so only what it generates was judged. A fault that leaves the text "
          "fluent may not show."};
    }
    info_.blind_spots.emplace_back(
        "Only the model and settings that the server was started with were checked, and no canary.");
  }

  const EngineInfo& info() const override { return info_; }

  std::variant<Settings, std::string> adapt(const Scenario& scenario, const Gguf& /*model*/) const override {
    const Settings& wanted = scenario.settings;
    if (wanted != Settings{.micro_batch = wanted.micro_batch, .sequences = wanted.sequences}) {
      return "A running server's settings can't be changed.";
    }
    if (scenario.has<step::Save>()) {
      return "gfxcheck does not ask a running server to write files.";
    }
    if (text_ && !text_->tokenizer) {
      return "This server takes only text, and gfxcheck does not have this model's tokenizer.";
    }
    if (text_ && !gives_top_tokens_ && !only_generates(scenario)) {
      return "This server takes no token prompts.";
    }
    if (context_ > 0 && scenario.length() >= context_) {
      return fmt::format("The server's context holds only {} tokens.", context_);
    }
    // We can't see its cache type, so an 8-bit one is allowed for unless the flags say more.
    return Settings{.sequences = wanted.sequences,
                    .kv = flags_.set_cache_type() ? flags_.applied_to({}, 0)->kv : KvType::q8_0,
                    .cpu_may_help = true};
  }

  std::unique_ptr<Session> open(const Launch& launch) const override {
    return std::make_unique<ServerSession>(connection_, text_, *launch.model);
  }

  std::optional<PromptTokens> tokenize(const Gguf& model, const Prompt& prompt) const override {
    return text_ ? std::nullopt
                 : server::tokenize(connection_, prompt,
                                    has_chat_template(model.metadata()) || flags_.name_template());
  }

private:
  // A router starts a server for each model. Asking for that server's properties loads the model.
  json properties_in_router(const Gguf& model, const std::string& model_sha256) {
    connection_.routed_model = find_in_router(connection_, model, model_sha256);
    json properties = connection_.get("/props?model=" + percent_encoded(connection_.routed_model));
    if (!properties.contains("total_slots")) {
      throw bad_input(
          "the router at {} did not load {}. Load that model, or see the router's log for why it can't.",
          connection_.base_url, connection_.routed_model);
    }
    return properties;
  }

  void require_reachable(double timeout_seconds) const {
    const Stopwatch waiting;
    const HttpReply reply =
        send_all({{connection_.base_url + "/v1/models", std::nullopt, connection_.api_key}}, [&] {
          return waiting.seconds() < timeout_seconds;
        }).front();
    if (reply.status == 0) {
      throw bad_input("cannot reach the server at {}: {}. Start it, or check the address.",
                      connection_.base_url, reply.body);
    }
    if (reply.status == 401 || reply.status == 403) {
      throw bad_input("the server at {} wants a key. Put it in GFXCHECK_API_KEY.", connection_.base_url);
    }
    if (!reply.ok()) {
      throw bad_input(
          "{}/v1/models answered with HTTP status {}. Give an OpenAI-compatible server that has finished "
          "loading.",
          connection_.base_url, reply.status);
    }
  }

  Connection connection_;
  llama::UserFlags flags_;
  // Nothing for a llama-server, which takes tokens.
  std::optional<TextServer> text_;
  bool gives_top_tokens_ = false;
  int context_ = 0;
  EngineInfo info_;
};

class ServerAdapter : public Adapter {
public:
  bool is_for(const EngineSource& source) const override { return source.held_model.has_value(); }
  Capabilities capabilities() const override { return server_capabilities; }

  std::unique_ptr<Engine> make(const EngineSource& source, const EngineOptions& options,
                               const Cache& /*cache*/, const Notes& /*note*/) const override {
    return std::make_unique<ServerEngine>(source.name, options, *source.held_model->gguf,
                                          source.held_model->sha256);
  }
};

}  // namespace

const Adapter& adapter() {
  static const ServerAdapter server_adapter;
  return server_adapter;
}

}  // namespace gfxcheck::server
