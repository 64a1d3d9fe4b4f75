#include "dashboards/webhook.hpp"

#include <algorithm>
#include <thread>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "support/http.hpp"
#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

// Discord refuses a longer message, and Slack splits one.
constexpr size_t discord_letters = 2000;
constexpr size_t slack_letters = 4000;

// Outside text must not end the block of code that it stands in. An unseen joiner breaks the fence.
std::string for_discord(const std::string& text) {
  return replace_all(text, "``", "`\u2060`\u2060");
}

// Slack reads <!channel> as a call to everyone, even in a block of code.
std::string for_slack(const std::string& text) {
  return replace_all(replace_all(replace_all(for_discord(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string text_within(const NewsMessage& message, size_t limit,
                        std::string (*escaped)(const std::string&)) {
  constexpr size_t room_for_ending = 100;
  const size_t room = limit - room_for_ending;
  std::string text = "```\n" + escaped(message.headline);
  size_t shown = 0;
  for (; shown < message.paragraphs.size(); ++shown) {
    const std::string paragraph = "\n\n" + escaped(message.paragraphs[shown]);
    if (shown > 0 && text.size() + paragraph.size() > room) {
      break;
    }
    text += paragraph;
  }
  // Half a command would mislead, so a line is left out whole.
  if (text.size() > room) {
    text = text.substr(0, text.rfind('\n', room)) + "\n  The rest is too long for a message.";
  }
  if (const size_t left_out = message.paragraphs.size() - shown; left_out > 0) {
    text += fmt::format("\n\nAnd {} more. See gfxcheck matrix history.", left_out);
  }
  return valid_utf8(text) + "\n```";
}

void pause_for(double seconds) {
  for (const Stopwatch waited; waited.seconds() < seconds; throw_if_interrupted()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

// A server may repeat the URL in its answer, so only the short codes that Slack gives are shown.
std::string describe_refusal(const HttpReply& reply, const std::string& url) {
  if (reply.status == 0) {
    return "there was no answer: " + reply.body;
  }
  const bool is_code = RE2::FullMatch(reply.body, "[a-z]+(?:_[a-z]+){1,5}") && !contains(url, reply.body);
  return fmt::format("the answer was {}{}", reply.status, is_code ? ", " + reply.body : "");
}

}  // namespace

std::string webhook_payload(const std::string& url, const NewsMessage& message) {
  // Discord takes Slack's format if its URL ends in /slack.
  const bool is_slack =
      RE2::PartialMatch(url, R"(^https://hooks\.slack(?:-gov)?\.com/|/services/T|/slack(?:\?|$))");
  const bool is_discord = !is_slack && RE2::PartialMatch(url, R"(/api/(?:v\d+/)?webhooks/)");
  Json payload = Json::object();
  if (!is_discord) {
    payload["text"] =
        text_within(message, contains(url, "/webhooks/") ? discord_letters : slack_letters, for_slack);
  }
  if (!is_slack) {
    payload["content"] = text_within(message, discord_letters, for_discord);
    payload["allowed_mentions"] = {{"parse", Json::array()}};
  }
  return json_text(payload);
}

void post_to_webhook(const std::string& url, const NewsMessage& message) {
  constexpr int most_attempts = 4;
  constexpr double seconds_for_a_reply = 20;
  constexpr double longest_pause = 60;
  if (!is_url(url)) {
    throw bad_input("{} does not start with https:// or http://. Correct it.", webhook_variable);
  }
  const std::string payload = webhook_payload(url, message);
  for (int attempt = 1;; ++attempt) {
    const Stopwatch waited;
    HttpReply reply =
        send_all({{url, payload}}, [&] { return waited.seconds() < seconds_for_a_reply; }).front();
    if (reply.ok()) {
      return;
    }
    const bool may_pass =
        reply.status == 0 || reply.status == 408 || reply.status == 429 || reply.status >= 500;
    if (!may_pass || attempt == most_attempts) {
      throw trouble("after {}, {}. Check {}. The next run tries again.", counted(attempt, "attempt"),
                    describe_refusal(reply, url), webhook_variable);
    }
    const double asked = std::strtod(reply.headers["retry-after"].c_str(), nullptr);
    pause_for(asked > 0 ? std::min(asked, longest_pause) : 1U << static_cast<unsigned>(attempt - 1));
  }
}

}  // namespace gfxcheck
