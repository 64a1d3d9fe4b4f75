#pragma once

// Only for source files that read or write JSON, since it brings in the whole library.

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "report/json_output.hpp"
#include "support/files.hpp"
#include "support/json_input.hpp"

namespace gfxcheck {

// One function, `void describe(JsonFields&, Record&)`, lists the fields of a record. The same function writes
// the record and reads it, so the two can't come to differ.
class JsonFields;

// Whether a document must have all that its schema asks for. A value of the wrong type is refused either way.
enum class Strictness { lenient, strict };

// Where a value lies in the document that is being read.
struct JsonLocation {
  const std::string& document_name;
  Strictness strictness;
  const JsonLocation* parent = nullptr;
  // Empty for an item of a list.
  std::string_view key;
  size_t index = 0;

  JsonLocation field(std::string_view name) const { return {document_name, strictness, this, name}; }
  JsonLocation item(size_t number) const { return {document_name, strictness, this, {}, number}; }
  // `problem` ends a sentence about the value, such as "must be a number".
  [[noreturn]] void refuse(std::string_view problem) const;
};

// Text that is written as null when it is empty.
struct NullIfEmpty {
  std::string& text;
};

// A number that is written with four digits, which is all that a measurement has. Floats are always written
// so.
template <class Number>
struct Measured {
  Number& number;
};
template <class Number>
Measured(Number&) -> Measured<Number>;

// An enumeration that is written by its name_of(). Its values run from 0 to `last`.
template <class Enum>
struct Named {
  Enum& value;
  Enum last;
};
template <class Enum>
Named(Enum&, Enum) -> Named<Enum>;

// JsonForm<T> has `Json write(const T&)` and `void read(const ParsedJson&, T&, const JsonLocation&)`. This
// one is for a record.
template <class T>
struct JsonForm {
  static Json write(const T& record);
  static void read(const ParsedJson& json, T& record, const JsonLocation& location);
};

template <class T>
Json as_json(const T& value) {
  return JsonForm<T>::write(value);
}

template <class T>
void read_json(const ParsedJson& json, T& value, const JsonLocation& location) {
  JsonForm<T>::read(json, value, location);
}

class JsonFields {
public:
  explicit JsonFields(Json& output) : output_(&output) {}
  JsonFields(const ParsedJson& input, const JsonLocation& location);

  bool is_reading() const { return input_ != nullptr; }
  // False when writing.
  bool has(std::string_view key) const { return find(key) != nullptr; }

  // Every reader refuses a document that lacks it.
  template <class T>
  void essential(std::string_view key, T&& value) {
    if (is_reading() && !has(key)) {
      location_->field(key).refuse("is missing");
    }
    optional(key, value);
  }

  // A strict reader refuses a document that lacks it.
  template <class T>
  void required(std::string_view key, T&& value) {
    check(!is_strict() || has(key), key, "is missing");
    optional(key, value);
  }

  template <class T>
  void optional(std::string_view key, T&& value) {
    if (!is_reading()) {
      (*output_)[std::string(key)] = as_json(value);
    } else if (const ParsedJson* json = find(key)) {
      read_json(*json, value, location_->field(key));
    }
  }

  // It is written only if it is not empty.
  template <class T>
  void unless_empty(std::string_view key, T& value) {
    if (is_reading() || !value.empty()) {
      optional(key, value);
    }
  }

  template <class T>
  void unless_empty(std::string_view key, std::optional<T>& value) {
    if (has(key)) {
      value = T{};
    }
    if (value) {
      optional(key, *value);
    }
  }

  // A rule of the schema, which only a strict reader applies.
  void check(bool holds, std::string_view key, std::string_view problem) const;
  bool is_strict() const { return is_reading() && location_->strictness == Strictness::strict; }
  // Only while reading.
  [[noreturn]] void refuse(std::string_view key, std::string_view problem) const {
    location_->field(key).refuse(problem);
  }

private:
  const ParsedJson* find(std::string_view key) const;

  Json* output_ = nullptr;
  const ParsedJson* input_ = nullptr;
  const JsonLocation* location_ = nullptr;
};

template <class T>
Json JsonForm<T>::write(const T& record) {
  Json object = Json::object();
  JsonFields fields(object);
  // describe() changes a record only when it reads.
  describe(fields, const_cast<T&>(record));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  return object;
}

template <class T>
void JsonForm<T>::read(const ParsedJson& json, T& record, const JsonLocation& location) {
  JsonFields fields(json, location);
  describe(fields, record);
}

// For a type whose two functions are in a source file.
#define GFXCHECK_JSON_FORM(Type)                                                          \
  template <>                                                                             \
  struct JsonForm<Type> {                                                                 \
    using Value = Type;                                                                   \
    static Json write(const Value& value);                                                \
    static void read(const ParsedJson& json, Value& value, const JsonLocation& location); \
  }

GFXCHECK_JSON_FORM(bool);
GFXCHECK_JSON_FORM(std::string);
GFXCHECK_JSON_FORM(fs::path);
GFXCHECK_JSON_FORM(NullIfEmpty);
GFXCHECK_JSON_FORM(double);
GFXCHECK_JSON_FORM(float);
GFXCHECK_JSON_FORM(Measured<double>);
GFXCHECK_JSON_FORM(Measured<std::optional<double>>);

// Every integer of ours is a count or an index.
template <std::integral Count>
struct JsonForm<Count> {
  static Json write(Count count) { return count; }
  static void read(const ParsedJson& json, Count& count, const JsonLocation& location) {
    if (!json.is_number_unsigned() || !std::in_range<Count>(json.get<uint64_t>())) {
      location.refuse("must be a whole number that is not negative");
    }
    count = json.get<Count>();
  }
};

template <class Enum>
struct JsonForm<Named<Enum>> {
  static Json write(const Named<Enum>& named) { return name_of(named.value); }
  static void read(const ParsedJson& json, Named<Enum>& named, const JsonLocation& location) {
    for (int number = 0; json.is_string() && number <= static_cast<int>(named.last); ++number) {
      if (name_of(static_cast<Enum>(number)) == json.get_ref<const std::string&>()) {
        named.value = static_cast<Enum>(number);
        return;
      }
    }
    location.refuse("is not one of the words that it can be");
  }
};

template <class T>
struct JsonForm<std::optional<T>> {
  static Json write(const std::optional<T>& value) { return value ? as_json(*value) : Json(); }
  static void read(const ParsedJson& json, std::optional<T>& value, const JsonLocation& location) {
    value.reset();
    if (!json.is_null()) {
      read_json(json, *(value = T{}), location);
    }
  }
};

template <class T>
struct JsonForm<std::vector<T>> {
  static Json write(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) {
      list.push_back(as_json(item));
    }
    return list;
  }
  static void read(const ParsedJson& json, std::vector<T>& items, const JsonLocation& location) {
    if (!json.is_array()) {
      location.refuse("must be a list");
    }
    items.clear();
    for (size_t index = 0; index < json.size(); ++index) {
      read_json(json[index], items.emplace_back(), location.item(index));
    }
  }
};

template <class T, class Order>
struct JsonForm<std::map<std::string, T, Order>> {
  using Map = std::map<std::string, T, Order>;
  static Json write(const Map& entries) {
    Json object = Json::object();
    for (const auto& [name, value] : entries) {
      object[name] = as_json(value);
    }
    return object;
  }
  static void read(const ParsedJson& json, Map& entries, const JsonLocation& location) {
    if (!json.is_object()) {
      location.refuse("must be an object");
    }
    for (const auto& [name, value] : json.get_ref<const ParsedJson::object_t&>()) {
      read_json(value, entries[name], location.field(name));
    }
  }
};

}  // namespace gfxcheck
