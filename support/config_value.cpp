#include "support/config_value.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

namespace gfxcheck {
namespace {

// Where the string or comment that starts at `start` ends. If none starts there, it is the next position.
size_t end_of_token(std::string_view text, size_t start) {
  const std::string_view rest = text.substr(start);
  if (rest.starts_with("//") || rest.starts_with("/*")) {
    const std::string_view ending = rest[1] == '/' ? "\n" : "*/";
    return std::min(text.find(ending, start + 2), text.size()) + ending.size();
  }
  size_t end = start + 1;
  while (rest.starts_with('"') && end < text.size() && text[end] != '"') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return rest.starts_with('"') ? end + 1 : end;
}

}  // namespace

// nlohmann/json takes trailing commas only after version 3.12.
std::string without_trailing_commas(std::string text) {
  char previous = '[';
  size_t comma = std::string::npos;
  for (size_t at = 0; at < text.size(); at = end_of_token(text, at)) {
    const char letter = text[at];
    if (contains(" \t\r\n/", {&letter, 1})) {
      continue;
    }
    if ((letter == ']' || letter == '}') && comma != std::string::npos) {
      text[comma] = ' ';
    }
    comma = letter == ',' && previous != '[' && previous != '{' ? at : std::string::npos;
    previous = letter;
  }
  return text;
}

struct ConfigValue::File {
  std::string name;
  std::string text;
  ParsedJson document;
  std::map<Words, size_t> offsets;
};

ConfigValue ConfigValue::parse(const std::string& text, const std::string& name) {
  constexpr JsonLimits limits{.depth = 16, .members = 100'000};
  const auto file = std::make_shared<File>(File{name, without_trailing_commas(text)});
  file->document = parse_json(file->text, name, JsonComments::allowed);
  ConfigValue root;
  root.file_ = file;
  root.value_ = &file->document;
  walk_json(file->text, name, limits, [&](const JsonPlace& place) {
    file->offsets[place.path] = place.offset;
    if (place.is_repeated) {
      ConfigValue repeated = root;
      for (const std::string& key : place.path) {
        repeated = repeated.inside(nullptr, key);
      }
      throw repeated.mistake("this key is given twice. Merge them, or rename one.");
    }
  });
  return root;
}

ConfigValue ConfigValue::inside(const ParsedJson* value, const std::string& key) const {
  ConfigValue inner = *this;
  inner.value_ = value;
  inner.path_.push_back(key);
  if (exists() && value_->is_array()) {
    inner.shown_path_ += "[" + key + "]";
  } else {
    inner.shown_path_ += fmt::format("{}{:.60}", shown_path_.empty() ? "" : ".", key);
  }
  if (const auto offset = file_->offsets.find(inner.path_); offset != file_->offsets.end()) {
    inner.offset_ = offset->second;
  }
  return inner;
}

bool ConfigValue::is_given_as(Type type) const {
  constexpr std::array descriptions{"an object, in { }", "a list, in [ ]", "a string, in quotes",
                                    "a number, with no quotes", "true or false, with no quotes"};
  if (!exists()) {
    return false;
  }
  const std::array is_of_type{value_->is_object(), value_->is_array(), value_->is_string(),
                              value_->is_number(), value_->is_boolean()};
  if (const auto index = static_cast<size_t>(type); !is_of_type.at(index)) {
    throw mistake(fmt::format("this is the wrong kind of value. Make it {}.", descriptions.at(index)));
  }
  return true;
}

const ConfigValue& ConfigValue::with_keys(const Words& known) const {
  for (const ConfigValue& entry : entries()) {
    if (std::ranges::count(known, entry.key()) == 0) {
      throw entry.unknown("key", entry.key(), known);
    }
  }
  return *this;
}

ConfigValue ConfigValue::operator[](std::string_view key) const {
  const std::string name(key);
  return inside(is_given_as(Type::object) && value_->contains(name) ? &value_->at(name) : nullptr, name);
}

std::vector<ConfigValue> ConfigValue::entries() const {
  if (!is_given_as(Type::object)) {
    return {};
  }
  std::vector<ConfigValue> entries;
  for (const auto& [name, value] : value_->items()) {
    entries.push_back(inside(&value, name));
    if (name.empty() || contains(name, {"\0", 1})) {
      throw entries.back().mistake("this key is empty, or has a zero byte. Give it a name.");
    }
  }
  std::ranges::sort(entries, {}, &ConfigValue::offset_);
  return entries;
}

std::vector<ConfigValue> ConfigValue::items() const {
  if (!is_given_as(Type::list)) {
    return {};
  }
  std::vector<ConfigValue> items;
  for (const ParsedJson& value : *value_) {
    items.push_back(inside(&value, std::to_string(items.size())));
  }
  return items;
}

std::string ConfigValue::word() const {
  if (exists() && value_->is_number()) {
    return fmt::format("{}", value_->get<double>());
  }
  std::string word = is_given_as(Type::text) ? value_->get<std::string>() : "";
  if (contains(word, {"\0", 1})) {
    throw mistake("this has a zero byte. Take it out.");
  }
  return word;
}

std::string ConfigValue::text(const std::string& fallback) const {
  if (!is_given_as(Type::text)) {
    return fallback;
  }
  if (word().empty()) {
    throw mistake("this is empty. Fill it in, or leave it out.");
  }
  return word();
}

Words ConfigValue::words() const {
  Words words;
  for (const ConfigValue& item : exists() && value_->is_string() ? std::vector{*this} : items()) {
    words.push_back(item.word());
  }
  return words;
}

std::string ConfigValue::choice(const Words& known, const std::string& fallback) const {
  if (!exists()) {
    return fallback;
  }
  const auto chosen = std::ranges::find(known, lower_case(text()), lower_case);
  if (chosen == known.end()) {
    throw unknown("choice", text(), known);
  }
  return *chosen;
}

double ConfigValue::positive_number(double fallback) const {
  if (!is_given_as(Type::number)) {
    return fallback;
  }
  constexpr double largest = 1e9;
  const auto number = value_->get<double>();
  if (number <= 0 || number > largest) {
    throw mistake("this is out of range. Make it a number above 0, and at most a billion.");
  }
  return number;
}

bool ConfigValue::flag(bool fallback) const {
  return is_given_as(Type::flag) ? value_->get<bool>() : fallback;
}

Error ConfigValue::mistake(const std::string& problem) const {
  const auto line = std::ranges::count(std::string_view(file_->text).substr(0, offset_), '\n') + 1;
  return bad_input("{}, line {}{}{}: {}", file_->name, line, shown_path_.empty() ? "" : ", at ", shown_path_,
                   problem);
}

Error ConfigValue::unknown(std::string_view noun, const std::string& given, const Words& known) const {
  const Words nearest = nearest_words(given, known, 1);
  return mistake(
      fmt::format("there is no {} \"{:.60}\". {}", noun, given,
                  nearest.empty() ? "Leave it out." : "The nearest is \"" + nearest.front() + "\"."));
}

}  // namespace gfxcheck
