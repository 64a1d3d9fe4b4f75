#include "diagnosis/logs/quoted_output.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <re2/re2.h>

#include "diagnosis/logs/loops.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr size_t shortest_run = 12;
constexpr size_t shortest_loop = 48;

// A run of one character, such as GGGG or ????.
std::optional<std::string_view> broken_run(std::string_view text, bool from_model) {
  // Any run that is long enough holds two samples.
  constexpr size_t stride = shortest_run / 2;
  for (size_t at = stride; at < text.size(); at += stride) {
    const char letter = text[at];
    if (letter != text[at - stride] || letter != text[at - 1]) {
      continue;
    }
    const size_t start = text.find_last_not_of(letter, at) + 1;
    const size_t end = std::min(text.find_first_not_of(letter, at), text.size());
    // A, F and X fill base64, addresses and masks. Progress bars lose their blocks to question marks.
    const std::string_view innocent = from_model ? " -=_*.0" : " -=_*.0#~^+/\\|<>:,\tAaFfXx";
    const size_t needed =
        std::string_view("?@G").find(letter) != std::string_view::npos ? shortest_run : 2 * shortest_run;
    if (end - start >= needed && innocent.find(letter) == std::string_view::npos &&
        (from_model || !contains(text, "%"))) {
      return text.substr(start);
    }
    at = end;
  }
  return std::nullopt;
}

// Each sample of four bytes is looked for just ahead, which is far cheaper than trying every period.
std::optional<Loop> next_loop(std::string_view text, size_t from) {
  constexpr size_t sample_size = 4;
  constexpr size_t longest_period = 256;
  for (size_t at = from; at + sample_size < text.size(); at += shortest_loop / 2) {
    const std::string_view sample = text.substr(at, sample_size);
    // A loop goes on for three more periods at least, from the first sample that is in it.
    const std::string_view ahead =
        text.substr(at, std::min(longest_period, (text.size() - at) / 3) + sample_size);
    for (size_t period = ahead.find(sample, 1); period != std::string_view::npos;
         period = ahead.find(sample, period + 1)) {
      size_t start = at;
      while (start > from && text[start - 1] == text[start - 1 + period]) {
        --start;
      }
      const size_t end = std::ranges::mismatch(text.substr(at + period), text.substr(at)).in1 - text.begin();
      if (end - start >= std::max(shortest_loop, period * (period >= 20 ? 4 : 8))) {
        return Loop{start, period, end - start};
      }
    }
  }
  return std::nullopt;
}

// Programs repeat numbers, flags, escapes and fields. Only models repeat words.
bool is_wordy(std::string_view unit) {
  static const RE2 machine_made(
      R"((?i)\b(?:0x[\da-f]+|[\da-f]*\d[\da-f]*|f+|true|false|none|null|nil|na|unknown)\b|\\+(?:[nrt]|u00\w\w|x\w\w|e)|\[[\d;?]*[a-z]|&\w+;)");
  static const RE2 fields(R"([=|{]|":|::)");
  // The blocks, rules and spinners of a progress bar, after a Windows code page has misread their UTF-8.
  static const RE2 misread_drawing(R"((?:[ΓÔ][öòûá].|â[”•–\x{a0}].){2})");
  static const RE2 letter(R"(\pL)");
  // The unit may start anywhere, so three copies hold each of its words whole.
  std::string words = std::string(unit).append(unit).append(unit);
  if (RE2::PartialMatch(words, misread_drawing)) {
    return false;
  }
  RE2::GlobalReplace(&words, machine_made, " ");
  const std::string_view middle = std::string_view(words).substr(words.size() / 3, words.size() / 3 + 3);
  return RE2::PartialMatch(middle, letter) && !RE2::PartialMatch(unit, fields);
}

// Tokens drawn at random run scripts into one another, inside words.
bool is_salad(std::string_view text) {
  static const std::array<RE2, 7> scripts{R"(\p{Cyrillic}{2})",  R"([\p{Han}\p{Hiragana}\p{Katakana}])",
                                          R"(\p{Hangul})",       R"(\p{Arabic}{2})",
                                          R"(\p{Thai}{2})",      R"(\p{Hebrew}{2})",
                                          R"(\p{Devanagari}{2})"};
  static const RE2 seam(
      R"([a-zA-Z]{2}[\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Devanagari}]{2}|[\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Thai}]{2}(?:[a-zA-Z]{2}|\p{Han})|[\p{Han}\p{Hangul}][\p{Cyrillic}\p{Arabic}\p{Thai}]{2})");
  re2::StringPiece rest(text);
  int seams = 0;
  while (seams < 2 && RE2::FindAndConsume(&rest, seam)) {
    ++seams;
  }
  const auto appears = [&](const RE2& script) { return RE2::PartialMatch(text, script); };
  return seams == 2 && std::ranges::count_if(scripts, appears) >= 2;
}

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const unsigned char byte : text) {
    bits |= byte;
  }
  return bits < 0x80;
}

}  // namespace

void QuotedOutput::read(std::string_view line) {
  judge(line, Origin::anything);
  count_repeated_sentence(line);
  join_streamed_pieces(line);
}

Findings QuotedOutput::finish() {
  judge(streamed_, Origin::model);
  return findings_;
}

void QuotedOutput::judge(std::string_view text, Origin origin) {
  if (const auto run = broken_run(text, origin == Origin::model)) {
    return note(finding_class::gibberish, *run);
  }
  for (auto loop = next_loop(text, 0); loop; loop = next_loop(text, loop->start + loop->length)) {
    const std::string_view unit = text.substr(loop->start, loop->period);
    if (loop->period > 1 && is_wordy(unit)) {
      const bool special_token = contains(unit, "<") && contains(unit, ">");
      return note(special_token ? finding_class::gibberish : finding_class::looping,
                  text.substr(loop->start));
    }
  }
  if (!is_ascii(text) && is_salad(text)) {
    note(finding_class::gibberish, text);
  }
}

void QuotedOutput::count_repeated_sentence(std::string_view line) {
  constexpr int enough = 6;
  static const RE2 sentence(R"([\s*-]*\p{Lu}[\pL\d,'’"-]*(?: [\pL\d,.'’"-]+)+ [\pL\d]+[.!?]"?\s*)");
  // Programs say such things over and over, in whole sentences.
  static const RE2 complaint(
      R"((?i)fail|error|warn|wait|retry|cannot|could not|unable|not found|no such|skip)");
  if (line != sentence_) {
    sentence_ = line;
    sentence_count_ = 0;
  }
  if (++sentence_count_ == enough && RE2::FullMatch(line, sentence) && !RE2::PartialMatch(line, complaint)) {
    note(finding_class::looping, line);
  }
}

// A server streams a line of JSON for each token.
void QuotedOutput::join_streamed_pieces(std::string_view line) {
  constexpr size_t enough_to_judge = 4096;
  static const RE2 piece(R"re("(?:response|content|reasoning_content|thinking)": ?"((?:[^"\\]|\\.)*)")re",
                         RE2::Latin1);
  std::string text;
  if (contains(line, "\":") && RE2::PartialMatch(line, piece, &text) &&
      streamed_.append(text).size() > enough_to_judge) {
    judge(streamed_, Origin::model);
    streamed_.clear();
  }
}

void QuotedOutput::note(const char* kind, std::string_view evidence) {
  constexpr size_t enough_to_see = 160;
  if (std::ranges::count(findings_, kind, &Finding::kind) == 0) {
    findings_.push_back(
        {kind,
         kind == std::string_view(finding_class::looping) ? "The model's output repeats itself."
                                                          : "The model's output is not language.",
         "Run gfxcheck check with this build and --model, which tells a GPU's fault from the model's.",
         {trim(evidence.substr(0, enough_to_see))}});
  }
}

}  // namespace gfxcheck
