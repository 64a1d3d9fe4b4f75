#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "model/metadata.hpp"
#include "model/token.hpp"

namespace gfxcheck {

enum class TokenType : int32_t { normal = 1, unknown, control, user_defined, unused, byte };

// Text to tokens and back, as llama.cpp does it. It points into the model's file.
class Tokenizer {
public:
  virtual ~Tokenizer() = default;

  // Null unless the model uses SentencePiece or byte-level BPE.
  static std::unique_ptr<Tokenizer> of(const Metadata& metadata);

  // Begins with the start token if the model wants one. Special tokens in the text are recognised.
  Tokens encode(std::string_view text) const;
  std::string decode(std::span<const Token> tokens) const;
  bool ends_text(Token token) const;
  // The tokens that decode to each text. An ordinary token comes before a byte that spells the same.
  std::unordered_map<std::string, Tokens> tokens_by_text() const;

protected:
  enum class StartToken { usual, unusual };
  Tokenizer(const Metadata& metadata, StartToken start);

  // `text` holds no special token.
  virtual void encode_plain(std::string_view text, Tokens& tokens) const = 0;
  virtual std::string decode_plain(std::string_view piece) const = 0;

  std::optional<Token> find(std::string_view piece) const;

private:
  void encode_between_specials(std::string_view text, size_t first_special, Tokens& tokens) const;

  std::vector<std::string_view> pieces_;
  std::vector<TokenType> types_;
  std::unordered_map<std::string_view, Token> ids_;
  Tokens specials_longest_first_;
  std::optional<Token> start_;
  Tokens ends_;
};

std::unique_ptr<Tokenizer> make_sentencepiece_tokenizer(const Metadata& metadata);
std::unique_ptr<Tokenizer> make_byte_pair_tokenizer(const Metadata& metadata);

}  // namespace gfxcheck
