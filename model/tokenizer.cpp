#include "model/tokenizer.hpp"

#include <algorithm>
#include <charconv>

namespace gfxcheck {
namespace {

// A byte token is spelled "<0x0A>".
std::string byte_of(std::string_view piece) {
  const std::string_view digits = piece.substr(std::min<size_t>(3, piece.size()), 2);
  uint8_t value = '?';
  std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return {static_cast<char>(value)};
}

}  // namespace

std::unique_ptr<Tokenizer> Tokenizer::of(const Metadata& metadata) {
  const auto kind = metadata.text("tokenizer.ggml.model");
  if (kind == "llama") {
    return make_sentencepiece_tokenizer(metadata);
  }
  return kind == "gpt2" ? make_byte_pair_tokenizer(metadata) : nullptr;
}

Tokenizer::Tokenizer(const Metadata& metadata, StartToken start)
    : pieces_(metadata.texts("tokenizer.ggml.tokens")), types_(pieces_.size(), TokenType::normal) {
  const std::vector<double> types = metadata.numbers("tokenizer.ggml.token_type");
  for (Token token = 0; token < std::ssize(pieces_); ++token) {
    ids_[pieces_[token]] = token;
    if (token < std::ssize(types) && types[token] >= 1 && types[token] <= static_cast<int>(TokenType::byte)) {
      types_[token] = static_cast<TokenType>(static_cast<int>(types[token]));
    }
    if (types_[token] >= TokenType::unknown && types_[token] <= TokenType::user_defined &&
        !pieces_[token].empty()) {
      specials_longest_first_.push_back(token);
    }
  }
  std::ranges::stable_sort(specials_longest_first_, std::greater(),
                           [&](Token token) { return pieces_[token].size(); });

  const auto start_id = metadata.count("tokenizer.ggml.bos_token_id");
  if (metadata.number("tokenizer.ggml.add_bos_token").value_or(start == StartToken::usual ? 1 : 0) != 0 &&
      start_id < std::ssize(pieces_)) {
    start_ = start_id ? start_id : find("<s>");
  }
  for (const char* key : {"tokenizer.ggml.eos_token_id", "tokenizer.ggml.eot_token_id"}) {
    if (const auto end = metadata.count(key)) {
      ends_.push_back(*end);
    }
  }
}

Tokens Tokenizer::encode(std::string_view text) const {
  Tokens tokens;
  if (start_) {
    tokens.push_back(*start_);
  }
  encode_between_specials(text, 0, tokens);
  return tokens;
}

void Tokenizer::encode_between_specials(std::string_view text, size_t first_special, Tokens& tokens) const {
  for (size_t index = first_special; index < specials_longest_first_.size(); ++index) {
    const Token special = specials_longest_first_[index];
    const std::string_view piece = pieces_[special];
    for (size_t at = text.find(piece); at != std::string_view::npos; at = text.find(piece)) {
      encode_between_specials(text.substr(0, at), index + 1, tokens);
      tokens.push_back(special);
      text.remove_prefix(at + piece.size());
    }
  }
  if (!text.empty()) {
    encode_plain(text, tokens);
  }
}

std::string Tokenizer::decode(std::span<const Token> tokens) const {
  std::string text;
  for (const Token token : tokens) {
    if (token < 0 || token >= std::ssize(pieces_) || token == start_) {
      continue;
    }
    const std::string_view piece = pieces_[token];
    if (types_[token] == TokenType::byte) {
      text += byte_of(piece);
    } else {
      text += types_[token] == TokenType::normal ? decode_plain(piece) : std::string(piece);
    }
  }
  return text;
}

bool Tokenizer::ends_text(Token token) const {
  return std::ranges::find(ends_, token) != ends_.end();
}

std::unordered_map<std::string, Tokens> Tokenizer::tokens_by_text() const {
  std::unordered_map<std::string, Tokens> found;
  for (Token token = 0; token < std::ssize(pieces_); ++token) {
    if (std::string text = decode({&token, 1}); !text.empty()) {
      Tokens& alike = found[std::move(text)];
      alike.insert(types_[token] == TokenType::byte ? alike.end() : alike.begin(), token);
    }
  }
  return found;
}

std::optional<Token> Tokenizer::find(std::string_view piece) const {
  const auto found = ids_.find(piece);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace gfxcheck
