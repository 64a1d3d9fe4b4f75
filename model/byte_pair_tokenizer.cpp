#include <algorithm>
#include <array>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "model/symbol_merging.hpp"
#include "model/tokenizer.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// How a family cuts text into words before merging. Each pattern cuts the last one's pieces.
struct WordRules {
  std::string_view names;
  std::vector<std::string> patterns;
  // Llama 3's habits: a start token, and whole words are looked up before any merging.
  bool like_llama3 = false;
};

WordRules word_rules(std::string_view name) {
  const std::string ending = R"((?i:'s|'t|'re|'ve|'m|'ll|'d))";
  const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
  const std::string spaces = R"(|\s*[\r\n]+|\s+(?!\S)|\s+)";
  const std::string gpt2 = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S))";
  const auto gpt4 = [&](const std::string& digits) {
    return ending + "|" + lead + R"(\p{L}+|)" + digits + R"(| ?[^\s\p{L}\p{N}]+[\r\n]*)" + spaces;
  };
  // llama.cpp tells letter case in ASCII only, and counts other letters as both.
  const auto by_case = [&](const std::string& tail, const std::string& digits) {
    const std::string upper = R"([^\P{L}a-z])";
    const std::string lower = R"([^\P{L}A-Z])";
    return lead + upper + "*" + lower + "+" + tail + "|" + lead + upper + "+" + lower + "*" + tail + "|" +
           digits + R"(| ?[^\s\p{L}\p{N}]+[\r\n/]*)" + spaces;
  };
  const std::array<WordRules, 7> families{{
      {"gpt-2 mpt olmo jais", {gpt2}},
      {"smollm starcoder refact command-r exaone", {R"(\p{N})", gpt2}},
      {"llama-bpe llama3 llama-v3 falcon3 lfm2", {gpt4(R"(\p{N}{1,3})")}, true},
      {"dbrx smaug-bpe glm4", {gpt4(R"(\p{N}{1,3})")}},
      {"qwen2 deepseek-r1-qwen stablelm2", {gpt4(R"(\p{N})")}},
      {"gpt-4o llama4", {by_case(ending + "?", R"(\p{N}{1,3})")}},
      {"tekken", {by_case("", R"(\p{N})")}, true},
  }};
  for (const WordRules& family : families) {
    if (std::ranges::count(split(family.names, " "), name) != 0) {
      return family;
    }
  }
  // Any cut gives valid tokens for the same text, which is all that a golden needs.
  return families.front();
}

// PCRE2, because these patterns look ahead.
class Cutter {
public:
  explicit Cutter(const std::string& pattern) {
    int error = 0;
    size_t offset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                              PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF, &error, &offset, nullptr));
    if (!code_) {
      throw trouble("PCRE2 refuses a tokenizer's pattern (error {}). Use a PCRE2 built with Unicode.", error);
    }
  }

  // Matches and the stretches between them both become pieces.
  void cut(std::string_view text, std::vector<std::string_view>& pieces) const {
    const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    size_t done = 0;
    const auto take_until = [&](size_t end) {
      if (end > done) {
        pieces.push_back(text.substr(done, end - done));
        done = end;
      }
    };
    while (pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), done,
                       PCRE2_NOTEMPTY, match.get(), nullptr) >= 0) {
      take_until(pcre2_get_ovector_pointer(match.get())[0]);
      take_until(pcre2_get_ovector_pointer(match.get())[1]);
    }
    take_until(text.size());
  }

private:
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code_{nullptr, pcre2_code_free};
};

// Each byte is spelled as one visible character: itself if it is visible in Latin-1, else the
// next free one from U+0100.
std::array<std::string, 256> byte_spellings() {
  std::array<std::string, 256> spellings;
  unsigned next_free = 256;
  for (unsigned byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > ' ' && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
    const unsigned code = visible ? byte : next_free++;
    spellings.at(byte) = code < 0x80 ? std::string{static_cast<char>(code)}
                                     : std::string{static_cast<char>(0xc0U | code >> 6U),
                                                   static_cast<char>(0x80U | (code & 63U))};
  }
  return spellings;
}

class BytePairTokenizer : public Tokenizer {
public:
  BytePairTokenizer(const Metadata& metadata, const WordRules& rules)
      : Tokenizer(metadata, rules.like_llama3 ? StartToken::usual : StartToken::unusual),
        cutters_(rules.patterns.begin(), rules.patterns.end()),
        whole_words_first_(rules.like_llama3) {
    for (const std::string_view merge : metadata.texts("tokenizer.ggml.merges")) {
      ranks_.emplace(merge, static_cast<double>(ranks_.size()));
    }
  }

private:
  void encode_plain(std::string_view text, Tokens& tokens) const override {
    std::vector<std::string_view> words{text};
    for (const Cutter& cutter : cutters_) {
      std::vector<std::string_view> pieces;
      for (const std::string_view word : words) {
        cutter.cut(word, pieces);
      }
      words = std::move(pieces);
    }
    for (const std::string_view word : words) {
      encode_word(word, tokens);
    }
  }

  void encode_word(std::string_view word, Tokens& tokens) const {
    std::string spelled;
    for (const char byte : word) {
      spelled += spellings_.at(static_cast<uint8_t>(byte));
    }
    if (const auto token = find(spelled); token && whole_words_first_) {
      tokens.push_back(*token);
      return;
    }
    const auto by_rank = [&](std::string_view left, std::string_view right) {
      const auto found = ranks_.find(fmt::format("{} {}", left, right));
      return found == ranks_.end() ? std::nullopt : std::optional(found->second);
    };
    for (const std::string_view symbol : merge_symbols(spelled, by_rank)) {
      if (const auto token = find(symbol)) {
        tokens.push_back(*token);
      }
    }
  }

  std::string decode_plain(std::string_view piece) const override {
    std::string text;
    for (const std::string_view character : merge_symbols(piece, [](auto, auto) { return std::nullopt; })) {
      const auto spelling = std::ranges::find(spellings_, character);
      text += spelling != spellings_.end() ? std::string{static_cast<char>(spelling - spellings_.begin())}
                                           : std::string(character);
    }
    return text;
  }

  std::vector<Cutter> cutters_;
  bool whole_words_first_;
  std::array<std::string, 256> spellings_ = byte_spellings();
  std::unordered_map<std::string_view, double> ranks_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_byte_pair_tokenizer(const Metadata& metadata) {
  return std::make_unique<BytePairTokenizer>(metadata,
                                             word_rules(metadata.text("tokenizer.ggml.pre").value_or("")));
}

}  // namespace gfxcheck
