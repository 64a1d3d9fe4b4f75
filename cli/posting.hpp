#pragma once

#include <functional>

#include "runners/night_events.hpp"

namespace gfxcheck::cli {

// What became of a night's news.
struct Posting {
  bool was_posted = false;
  // Empty if it was posted, or if there was nothing to post.
  std::string problem;
};

// The URL of GFXCHECK_WEBHOOK. This removes the variable, so that no engine, build or job can write it in a
// log.
std::optional<std::string> take_webhook();

// Posts the events that have not been told yet. Trouble is shown and returned, so it changes no verdict.
Posting post_news(const std::string& webhook, const fs::path& matrix_file,
                  const std::function<std::vector<NightEvent>()>& find_events);

Json posting_json(const Posting& posting);

}  // namespace gfxcheck::cli
