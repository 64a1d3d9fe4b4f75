#pragma once

#include "runners/night_events.hpp"

namespace gfxcheck {

// A night's events as one plain text for a chat.
struct NewsMessage {
  std::string headline;
  // One for each event, the most urgent first.
  Words paragraphs;
};

NewsMessage news_message(const fs::path& matrix_file, std::vector<NightEvent> events);

}  // namespace gfxcheck
