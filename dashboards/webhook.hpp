#pragma once

#include "dashboards/news_message.hpp"

namespace gfxcheck {

inline constexpr const char* webhook_variable = "GFXCHECK_WEBHOOK";

// The JSON for Slack's or Discord's incoming webhooks. For a URL that looks like neither, it has the fields
// of both. Paragraphs that don't fit in one message are only counted.
std::string webhook_payload(const std::string& url, const NewsMessage& message);

// Tries several times. The URL is a secret, so no error has any part of it.
void post_to_webhook(const std::string& url, const NewsMessage& message);

}  // namespace gfxcheck
