#include "model/key_reader.hpp"

#include <algorithm>
#include <cmath>

namespace gfxcheck {
namespace {

// Products of three counts still fit in 64 bits.
constexpr double largest_count = 1 << 20;

bool is_count(double value) {
  return value >= 0 && value <= largest_count;
}

}  // namespace

const std::string& KeyReader::use(std::string_view name) {
  return *used_.insert(prefix_ + std::string(name)).first;
}

double KeyReader::number(std::string_view name, std::optional<double> fallback) {
  const std::string& key = use(name);
  const auto value = metadata_.has(key) ? metadata_.number(key) : fallback;
  const bool usable = value && *value >= 0 && *value < 1e10;
  require(usable, name);
  return usable ? *value : 1;
}

size_t KeyReader::count(std::string_view name, std::optional<size_t> fallback) {
  const double value = number(name, fallback ? std::optional(static_cast<double>(*fallback)) : std::nullopt);
  require(is_count(value), name);
  return is_count(value) ? static_cast<size_t>(value) : 1;
}

size_t KeyReader::size(std::string_view name, std::optional<size_t> fallback) {
  const size_t value = count(name, fallback);
  require(value > 0, name);
  return std::max<size_t>(value, 1);
}

std::vector<size_t> KeyReader::counts(std::string_view name, size_t length) {
  const std::vector<double> listed = metadata_.numbers(use(name));
  std::vector<size_t> values(length, listed.empty() ? count(name) : 1);
  const bool usable = listed.size() >= length && std::ranges::all_of(listed, is_count);
  require(usable || listed.empty(), name);
  for (size_t index = 0; usable && index < length; ++index) {
    values[index] = static_cast<size_t>(listed[index]);
  }
  return values;
}

std::vector<double> KeyReader::numbers(std::string_view name, size_t length) {
  std::vector<double> values = metadata_.numbers(use(name));
  require(values.size() == length && std::ranges::all_of(values, [](double value) { return value > 0; }),
          name);
  values.resize(length, 1);
  return values;
}

float KeyReader::of_layer(std::string_view name, size_t layer, size_t layers) {
  const std::string& key = use(name);
  const std::vector<double> listed = metadata_.numbers(key);
  const std::optional<double> value = listed.size() == layers ? listed[layer] : metadata_.number(key);
  const bool usable = value && std::abs(*value) < 1e10;
  require(usable, name);
  return usable ? static_cast<float>(*value) : 1;
}

std::string_view KeyReader::text(std::string_view name, std::string_view fallback) {
  return metadata_.text(use(name)).value_or(fallback);
}

void KeyReader::require(bool holds, std::string_view name) {
  if (!holds) {
    obstacles_.push_back(fmt::format("this value of {}{}", prefix_, name));
  }
}

void KeyReader::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    use(name);
  }
}

void KeyReader::reject_unused() {
  for (const std::string_view key : metadata_.keys()) {
    if (key.starts_with(prefix_) && !used_.contains(key)) {
      obstacles_.push_back(fmt::format("the setting {}", key));
    }
  }
}

}  // namespace gfxcheck
