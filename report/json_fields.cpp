#include "report/json_fields.hpp"

#include <cmath>
#include <cstdlib>
#include <limits>

#include "support/error.hpp"

namespace gfxcheck {
namespace {

std::string path_to(const JsonLocation& location) {
  if (location.parent == nullptr) {
    return "";
  }
  return path_to(*location.parent) + "/" +
         (location.key.empty() ? std::to_string(location.index) : printable(location.key.substr(0, 80)));
}

// NaN and infinity become null.
Json with_four_digits(double number) {
  return std::strtod(fmt::format("{:.4g}", number).c_str(), nullptr);
}

double measurement_in(const ParsedJson& json, const JsonLocation& location) {
  double number = std::numeric_limits<double>::quiet_NaN();
  if (!json.is_null()) {
    read_json(json, number, location);
  }
  return number;
}

}  // namespace

void JsonLocation::refuse(std::string_view problem) const {
  throw bad_input("{} is not a whole report: {} {}. Make it again.", document_name,
                  parent == nullptr ? "it" : "its field " + path_to(*this), problem);
}

JsonFields::JsonFields(const ParsedJson& input, const JsonLocation& location)
    : input_(&input), location_(&location) {
  if (!input.is_object()) {
    location.refuse("must be an object");
  }
}

const ParsedJson* JsonFields::find(std::string_view key) const {
  if (!is_reading()) {
    return nullptr;
  }
  const auto found = input_->find(key);
  return found != input_->end() ? &*found : nullptr;
}

void JsonFields::check(bool holds, std::string_view key, std::string_view problem) const {
  if (!holds && is_strict()) {
    refuse(key, problem);
  }
}

Json JsonForm<bool>::write(const bool& value) {
  return value;
}

void JsonForm<bool>::read(const ParsedJson& json, bool& value, const JsonLocation& location) {
  if (!json.is_boolean()) {
    location.refuse("must be true or false");
  }
  value = json.get<bool>();
}

Json JsonForm<std::string>::write(const std::string& value) {
  return value;
}

void JsonForm<std::string>::read(const ParsedJson& json, std::string& value, const JsonLocation& location) {
  if (!json.is_string()) {
    location.refuse("must be text");
  }
  value = json.get_ref<const std::string&>();
}

Json JsonForm<fs::path>::write(const fs::path& value) {
  return value.string();
}

void JsonForm<fs::path>::read(const ParsedJson& json, fs::path& value, const JsonLocation& location) {
  std::string text;
  read_json(json, text, location);
  value = std::move(text);
}

Json JsonForm<NullIfEmpty>::write(const NullIfEmpty& value) {
  return value.text.empty() ? Json() : Json(value.text);
}

void JsonForm<NullIfEmpty>::read(const ParsedJson& json, NullIfEmpty& value, const JsonLocation& location) {
  if (!json.is_null()) {
    read_json(json, value.text, location);
  }
}

Json JsonForm<double>::write(const double& value) {
  return value;
}

void JsonForm<double>::read(const ParsedJson& json, double& value, const JsonLocation& location) {
  if (!json.is_number()) {
    location.refuse("must be a number");
  }
  value = json.get<double>();
}

Json JsonForm<float>::write(const float& value) {
  return with_four_digits(value);
}

void JsonForm<float>::read(const ParsedJson& json, float& value, const JsonLocation& location) {
  value = static_cast<float>(measurement_in(json, location));
}

Json JsonForm<Measured<double>>::write(const Value& value) {
  return with_four_digits(value.number);
}

void JsonForm<Measured<double>>::read(const ParsedJson& json, Value& value, const JsonLocation& location) {
  value.number = measurement_in(json, location);
}

Json JsonForm<Measured<std::optional<double>>>::write(const Value& value) {
  return value.number ? with_four_digits(*value.number) : Json();
}

void JsonForm<Measured<std::optional<double>>>::read(const ParsedJson& json, Value& value,
                                                     const JsonLocation& location) {
  read_json(json, value.number, location);
}

}  // namespace gfxcheck
