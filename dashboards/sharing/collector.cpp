#include "dashboards/sharing/collector.hpp"

#include <re2/re2.h>

#include "dashboards/sharing/live_site.hpp"
#include "report/json_values.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

WebReply reply_with(unsigned status, std::string body, const std::string& extension) {
  static const std::map<std::string, std::string> types{{".html", "text/html"},
                                                        {".css", "text/css"},
                                                        {".js", "text/javascript"},
                                                        {".svg", "image/svg+xml"},
                                                        {".json", "application/json"}};
  return {status,
          std::move(body),
          {{"Content-Type", types.at(extension) + "; charset=utf-8"},
           {"Content-Security-Policy",
            "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; base-uri 'none'"},
           {"X-Content-Type-Options", "nosniff"},
           {"Cache-Control", "no-cache"}}};
}

WebReply json_reply(unsigned status, Json fields) {
  fields["format"] = 1;
  return reply_with(status, json_text(fields), ".json");
}

Json entry_json(const ReportStore::Listing& entry) {
  return {{"number", entry.number}, {"id", entry.id}, {"origin", entry.origin}, {"received", entry.received}};
}

class Collector : public WebService {
public:
  explicit Collector(const CollectorOptions& options)
      : options_(options), store_(options.database), site_(options.database, options.gate) {
    constexpr size_t shortest_token = 16;
    for (const std::string& token : options.tokens) {
      if (token.size() < shortest_token) {
        throw bad_input(
            "a token of fewer than {} characters could be guessed. Make one with: openssl rand -hex 32",
            shortest_token);
      }
      // Digests are compared, so that the time taken tells nothing of a token.
      token_digests_.insert(sha256(bytes_of(token)));
    }
  }

  std::optional<WebReply> refuse(const WebRequest& request) override {
    if (request.method == "GET") {
      const bool has_body =
          request.headers.contains("transfer-encoding") || request.header("content-length") > "0";
      return has_body ? std::optional(error(400, "a GET has no body. Leave it out.")) : std::nullopt;
    }
    if (request.method != "POST" || request.path != reports_route) {
      return error(405, fmt::format("this takes only GET, and POST to {}. Check the URL.", reports_route));
    }
    // Otherwise any web page could post to a collector on its visitor's loopback.
    if (request.headers.contains("origin")) {
      return error(403, "web pages may not upload. Use gfxcheck submit.");
    }
    if (!is_runner(request) && !is_within_rate(request)) {
      WebReply reply = error(429, fmt::format("this address may send {} reports a minute. Try again later.",
                                              options_.uploads_a_minute));
      reply.headers["Retry-After"] = "60";
      return reply;
    }
    return std::nullopt;
  }

  WebReply answer(const WebRequest& request) override {
    if (request.method == "POST") {
      return receive(request);
    }
    if (request.path.starts_with(reports_route)) {
      return look_up(request);
    }
    const std::string path = request.path.size() > 1 ? request.path.substr(1) : "index.html";
    std::optional<std::string> text = site_.file(path);
    return text ? reply_with(200, std::move(*text), fs::path(path).extension().string()) : absent();
  }

  WebReply error(unsigned status, const std::string& message) const override {
    return json_reply(status, {{"error", message}});
  }

private:
  WebReply absent() const { return error(404, "there is no such page or report. Check the URL."); }

  bool is_runner(const WebRequest& request) const {
    const Words words = split(request.header("authorization"), " ");
    return words.size() == 2 && lower_case(words.front()) == "bearer" &&
           token_digests_.contains(sha256(bytes_of(words.back())));
  }

  bool is_within_rate(const WebRequest& request) {
    const Words forwarded = split(options_.behind_proxy ? request.header("x-forwarded-for") : "", ", ");
    const std::scoped_lock lock(rate_mutex_);
    if (minute_.seconds() >= 60) {
      minute_ = {};
      uploads_.clear();
    }
    return ++uploads_[forwarded.empty() ? request.address : forwarded.back()] <= options_.uploads_a_minute;
  }

  WebReply receive(const WebRequest& request) {
    Admitted report;
    try {
      report = admit(request.body, "the upload");
    } catch (const Error& refusal) {
      return error(400, refusal.what());
    }
    const bool from_runner = is_runner(request) && !report.calls_itself_community;
    const std::scoped_lock lock(store_mutex_);
    // Strangers can't take the last tenth, so they can't keep the runners' reports out.
    const auto [outcome, origin] =
        store_.add(report, from_runner ? runner_origin : community_origin,
                   from_runner ? options_.storage_bytes : options_.storage_bytes / 10 * 9);
    if (outcome == ReportStore::Outcome::no_room) {
      fmt::print(
          stderr,
          "gfxcheck: a report was refused for lack of room. Raise --max-storage-mb, or use --remove.\n");
      return error(507,
                   "the collector's storage is full. Tell its operator, and send the report again later.");
    }
    if (outcome == ReportStore::Outcome::removed) {
      return error(410, "the operator has removed this report. Ask them why.");
    }
    const bool duplicate = outcome == ReportStore::Outcome::duplicate;
    return json_reply(duplicate ? 200 : 201,
                      {{"id", report.id}, {"origin", origin}, {"duplicate", duplicate}});
  }

  WebReply look_up(const WebRequest& request) {
    const std::string rest = request.path.substr(std::string_view(reports_route).size());
    const std::scoped_lock lock(store_mutex_);
    if (rest.empty()) {
      int64_t after = 0;
      if (!request.query.empty() && !RE2::FullMatch(request.query, R"(after=(\d+))", &after)) {
        return error(400, "the list takes only after=NUMBER. Correct the URL.");
      }
      return json_reply(200, {{"reports", list_of(store_.entries_after(after), entry_json)}});
    }
    std::optional<std::string> text = rest.starts_with('/') ? store_.text_of(rest.substr(1)) : std::nullopt;
    return text ? reply_with(200, std::move(*text), ".json") : absent();
  }

  CollectorOptions options_;
  std::set<std::string> token_digests_;
  std::mutex store_mutex_;
  ReportStore store_;
  LiveSite site_;
  std::mutex rate_mutex_;
  Stopwatch minute_;
  std::map<std::string, size_t> uploads_;
};

}  // namespace

std::unique_ptr<WebService> make_collector(const CollectorOptions& options) {
  return std::make_unique<Collector>(options);
}

}  // namespace gfxcheck
