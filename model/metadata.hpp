#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace gfxcheck {

enum class ValueType : uint32_t { u8, i8, u16, i16, u32, i32, f32, boolean, string, array, u64, i64, f64 };

// A GGUF file's key-value pairs. It points into the file's bytes.
// Each getter gives nothing for a key that is absent or of another kind.
class Metadata {
public:
  Metadata() = default;
  Metadata(ByteReader& reader, uint64_t count, const Error& damaged);

  std::vector<std::string_view> keys() const;
  bool has(std::string_view key) const { return values_.contains(key); }

  // Any single integer, float or boolean.
  std::optional<double> number(std::string_view key) const;
  std::optional<std::string_view> text(std::string_view key) const;
  std::vector<double> numbers(std::string_view key) const;
  std::vector<std::string_view> texts(std::string_view key) const;

  // A whole number from 0 to INT_MAX.
  std::optional<int> count(std::string_view key) const;

private:
  struct Value {
    ValueType type;
    bool is_array;
    uint64_t count;
    Bytes bytes;
  };

  const Value* find(std::string_view key, bool is_array, bool is_text) const;

  std::map<std::string_view, Value> values_;
};

}  // namespace gfxcheck
