#include "model/metadata.hpp"

#include <array>
#include <climits>
#include <cmath>

namespace gfxcheck {
namespace {

struct Scalar {
  size_t size = 0;
  double (*read)(const std::byte*) = nullptr;
};

template <class T>
constexpr Scalar scalar{sizeof(T),
                        [](const std::byte* bytes) { return static_cast<double>(load<T>(bytes)); }};

// In the order of ValueType.
constexpr std::array scalars{scalar<uint8_t>,  scalar<int8_t>,  scalar<uint16_t>, scalar<int16_t>,
                             scalar<uint32_t>, scalar<int32_t>, scalar<float>,    scalar<uint8_t>,
                             Scalar{},         Scalar{},        scalar<uint64_t>, scalar<int64_t>,
                             scalar<double>};

const Scalar& scalar_of(ValueType type) {
  return scalars.at(static_cast<size_t>(type));
}

}  // namespace

Metadata::Metadata(ByteReader& reader, uint64_t count, const Error& damaged) {
  for (uint64_t index = 0; index < count; ++index) {
    const std::string_view key = reader.read_string();
    Value value{.type = reader.read<ValueType>(), .is_array = false, .count = 1};
    if (value.type == ValueType::array) {
      value = {.type = reader.read<ValueType>(), .is_array = true, .count = reader.read<uint64_t>()};
    }
    if (value.type > ValueType::f64 || value.type == ValueType::array) {
      throw Error(damaged);
    }
    if (value.type == ValueType::string) {
      const std::byte* start = reader.take(0).data();
      for (uint64_t item = 0; item < value.count; ++item) {
        reader.read_string();
      }
      value.bytes = {start, reader.take(0).data()};
    } else {
      value.bytes = reader.take(value.count, scalar_of(value.type).size);
    }
    if (!values_.emplace(key, value).second) {
      throw Error(damaged);
    }
  }
}

std::vector<std::string_view> Metadata::keys() const {
  std::vector<std::string_view> keys;
  keys.reserve(values_.size());
  for (const auto& entry : values_) {
    keys.push_back(entry.first);
  }
  return keys;
}

const Metadata::Value* Metadata::find(std::string_view key, bool is_array, bool is_text) const {
  const auto found = values_.find(key);
  const bool fits = found != values_.end() && found->second.is_array == is_array &&
                    (found->second.type == ValueType::string) == is_text;
  return fits ? &found->second : nullptr;
}

std::optional<double> Metadata::number(std::string_view key) const {
  const Value* value = find(key, /*is_array=*/false, /*is_text=*/false);
  return value != nullptr ? std::optional(scalar_of(value->type).read(value->bytes.data())) : std::nullopt;
}

std::optional<int> Metadata::count(std::string_view key) const {
  const double value = number(key).value_or(-1);
  return value >= 0 && value <= INT_MAX && value == std::floor(value) ? std::optional(static_cast<int>(value))
                                                                      : std::nullopt;
}

std::optional<std::string_view> Metadata::text(std::string_view key) const {
  const Value* value = find(key, /*is_array=*/false, /*is_text=*/true);
  return value != nullptr ? std::optional(text_of(value->bytes.subspan(sizeof(uint64_t)))) : std::nullopt;
}

std::vector<double> Metadata::numbers(std::string_view key) const {
  std::vector<double> numbers;
  if (const Value* value = find(key, /*is_array=*/true, /*is_text=*/false)) {
    const Scalar& element = scalar_of(value->type);
    for (size_t offset = 0; offset < value->bytes.size(); offset += element.size) {
      numbers.push_back(element.read(&value->bytes[offset]));
    }
  }
  return numbers;
}

std::vector<std::string_view> Metadata::texts(std::string_view key) const {
  std::vector<std::string_view> texts;
  if (const Value* value = find(key, /*is_array=*/true, /*is_text=*/true)) {
    ByteReader reader(value->bytes, trouble("a model file changed while it was open. Run again."));
    while (reader.remaining() != 0) {
      texts.push_back(reader.read_string());
    }
  }
  return texts;
}

}  // namespace gfxcheck
