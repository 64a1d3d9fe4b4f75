#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/json_input.hpp"
#include "support/text.hpp"

namespace gfxcheck {

// Each comma before a closing bracket becomes a space, so positions stay as they are.
std::string without_trailing_commas(std::string text);

// A value in a JSON file that a person wrote. One that is absent gives the fallback, and one of
// the wrong kind is refused with its file, line and path.
class ConfigValue {
public:
  // Comments and trailing commas are allowed. A key that is given twice is refused, since one value would be
  // lost.
  static ConfigValue parse(const std::string& text, const std::string& name);

  bool exists() const { return value_ != nullptr; }
  const std::string& key() const { return path_.back(); }

  // Refuses any other key, and names the nearest.
  const ConfigValue& with_keys(const Words& known) const;
  ConfigValue operator[](std::string_view key) const;
  // An object's members, in the order of the file.
  std::vector<ConfigValue> entries() const;
  std::vector<ConfigValue> items() const;

  // Refuses an empty string.
  std::string text(const std::string& fallback = "") const;
  // Any string, or a number as it would be typed.
  std::string word() const;
  // A list of words. A lone string is a list of one.
  Words words() const;
  std::string choice(const Words& known, const std::string& fallback = "") const;
  double positive_number(double fallback) const;
  bool flag(bool fallback) const;

  // `problem` is the cause, then the remedy.
  Error mistake(const std::string& problem) const;
  Error unknown(std::string_view noun, const std::string& given, const Words& known) const;

private:
  struct File;
  enum class Type { object, list, text, number, flag };

  ConfigValue inside(const ParsedJson* value, const std::string& key) const;
  // Returns whether the value exists. Refuses one of another type.
  bool is_given_as(Type type) const;

  std::shared_ptr<const File> file_;
  // Null if the file does not have it.
  const ParsedJson* value_ = nullptr;
  Words path_;
  // The path as a person reads it, such as expect[0].case.
  std::string shown_path_;
  size_t offset_ = 0;
};

}  // namespace gfxcheck
