#include "cli/posting.hpp"

#include "dashboards/webhook.hpp"
#include "report/json_values.hpp"

namespace gfxcheck::cli {

std::optional<std::string> take_webhook() {
  const std::string url = trim(take_environment_variable(webhook_variable).value_or(""));
  return url.empty() ? std::nullopt : std::optional(url);
}

Posting post_news(const std::string& webhook, const fs::path& matrix_file,
                  const std::function<std::vector<NightEvent>()>& find_events) {
  Posting posting;
  try {
    std::vector<NightEvent> events = find_events();
    std::erase_if(events, was_told);
    if (!events.empty()) {
      std::ranges::for_each(events, mark_as_untold);
      post_to_webhook(webhook, news_message(matrix_file, events));
      posting.was_posted = true;
      fmt::print(stderr, "The news was posted.\n");
      std::ranges::for_each(events, mark_as_told);
    }
  } catch (const Error& error) {
    posting.problem = message_unless_interrupted(error);
  } catch (const std::exception& error) {
    posting.problem = error.what();
  }
  if (!posting.problem.empty()) {
    fmt::print(stderr, "The news {}: {}\n",
               posting.was_posted ? "may be posted again next time" : "was not posted",
               printable(posting.problem));
  }
  return posting;
}

Json posting_json(const Posting& posting) {
  return {{"posted", posting.was_posted}, {"problem", text_or_null(posting.problem)}};
}

}  // namespace gfxcheck::cli
