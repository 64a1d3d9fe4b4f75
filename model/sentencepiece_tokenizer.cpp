#include "model/symbol_merging.hpp"
#include "model/tokenizer.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr std::string_view visible_space = "\xe2\x96\x81";

class SentencePieceTokenizer : public Tokenizer {
public:
  explicit SentencePieceTokenizer(const Metadata& metadata)
      : Tokenizer(metadata, StartToken::usual),
        scores_(metadata.numbers("tokenizer.ggml.scores")),
        prefix_(metadata.number("tokenizer.ggml.add_space_prefix").value_or(1) != 0 ? " " : "") {}

private:
  void encode_plain(std::string_view text, Tokens& tokens) const override {
    const std::string spelled = replace_all(prefix_ + std::string(text), " ", visible_space);
    const auto by_score = [&](std::string_view left, std::string_view right) -> std::optional<double> {
      const auto token = find({left.data(), left.size() + right.size()});
      if (!token) {
        return std::nullopt;
      }
      return *token < std::ssize(scores_) ? -scores_[*token] : 0;
    };
    for (const std::string_view symbol : merge_symbols(spelled, by_score)) {
      if (const auto token = find(symbol)) {
        tokens.push_back(*token);
        continue;
      }
      for (const char byte : symbol) {
        tokens.push_back(find(fmt::format("<0x{:02X}>", static_cast<uint8_t>(byte))).value_or(0));
      }
    }
  }

  std::string decode_plain(std::string_view piece) const override {
    return replace_all(piece, visible_space, " ");
  }

  std::vector<double> scores_;
  std::string prefix_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_sentencepiece_tokenizer(const Metadata& metadata) {
  return std::make_unique<SentencePieceTokenizer>(metadata);
}

}  // namespace gfxcheck
