#pragma once

#include "report/finding.hpp"

namespace gfxcheck {

// Spots a model's broken output among a log's lines. With no reference to ask, it goes by the look of
// the text alone, and leaves be whatever programs print: rules, progress bars, tables and dumps.
class QuotedOutput {
public:
  void read(std::string_view line);
  Findings finish();

private:
  enum class Origin { anything, model };

  void judge(std::string_view text, Origin origin);
  void count_repeated_sentence(std::string_view line);
  void join_streamed_pieces(std::string_view line);
  void note(const char* kind, std::string_view evidence);

  Findings findings_;
  std::string sentence_;
  int sentence_count_ = 0;
  std::string streamed_;
};

}  // namespace gfxcheck
