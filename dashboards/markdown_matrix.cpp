#include "dashboards/markdown_matrix.hpp"

#include "dashboards/escape.hpp"
#include "dashboards/matrix_words.hpp"
#include "support/text.hpp"

namespace gfxcheck {

std::string markdown_matrix(const MatrixResult& result) {
  std::string blockers;
  std::string others;
  for (const CellResult& cell : result.cells) {
    (cell.blocks() ? blockers : others) +=
        fmt::format("| {} | {}{} | {} | {} |\n", markdown_text(cell.names.id), words_for(cell.status),
                    cell.required || !result.is_gate ? "" : " (not required)",
                    markdown_text(join(cell.reasons, " ")), markdown_text(loaded_by(cell)));
  }
  constexpr const char* heading = "| Cell | Result | Why | What loaded |\n|---|---|---|---|\n";
  std::string text = fmt::format("## {}: {}\n\n", verdict_word(result), tally_of(result));
  text += blockers.empty() ? "" : fmt::format("### Blockers\n\n{}{}\n", heading, blockers);
  for (const std::string& caveat : caveats_of(result)) {
    text += fmt::format("Note: {}\n\n", markdown_text(caveat));
  }
  return text + (others.empty() ? "" : fmt::format("### Other cells\n\n{}{}\n", heading, others));
}

std::string markdown_news(const News& news) {
  std::string text;
  for (const CellNews& cell : news.cells) {
    std::string items;
    for (const std::string& line : summary_of(cell)) {
      items += fmt::format("- {}\n", markdown_text(line));
    }
    text += items.empty() ? "" : fmt::format("### {}\n\n{}\n", markdown_text(cell.cell.names.id), items);
  }
  return "## Since the last run\n\n" + (text.empty() ? "Nothing fails, and nothing has changed.\n\n" : text);
}

}  // namespace gfxcheck
