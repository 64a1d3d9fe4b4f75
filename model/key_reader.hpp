#pragma once

#include <set>

#include "model/metadata.hpp"

namespace gfxcheck {

// Reads the keys under an architecture's prefix. A key that is missing or out of range becomes an obstacle,
// and reads as 1, so that the caller can go on without checking.
class KeyReader {
public:
  KeyReader(const std::string& architecture, const Metadata& metadata, std::vector<std::string>& obstacles)
      : metadata_(metadata), prefix_(architecture + "."), obstacles_(obstacles) {}

  // For the few keys that have another prefix than their architecture.
  KeyReader under(const std::string& prefix) { return {prefix, metadata_, obstacles_}; }

  bool has(std::string_view name) const { return metadata_.has(prefix_ + std::string(name)); }

  // Without a fallback, the key must be there.
  double number(std::string_view name, std::optional<double> fallback = std::nullopt);
  size_t count(std::string_view name, std::optional<size_t> fallback = std::nullopt);
  // A count of at least 1.
  size_t size(std::string_view name, std::optional<size_t> fallback = std::nullopt);
  // Exactly `length` counts. One count stands for a list of equal ones, and a longer list is cut.
  std::vector<size_t> counts(std::string_view name, size_t length);
  // Exactly `length` numbers, all above 0.
  std::vector<double> numbers(std::string_view name, size_t length);
  // Of either sign. It is one number, or a list with one for each layer.
  float of_layer(std::string_view name, size_t layer, size_t layers);
  std::string_view text(std::string_view name, std::string_view fallback);

  void require(bool holds, std::string_view name);
  // For keys that change no logit.
  void ignore(std::initializer_list<std::string_view> names);
  // A key that we don't know may change what llama.cpp computes, and a golden that ignored it would raise a
  // false alarm.
  void reject_unused();

private:
  const std::string& use(std::string_view name);

  const Metadata& metadata_;
  std::string prefix_;
  std::vector<std::string>& obstacles_;
  std::set<std::string, std::less<>> used_;
};

}  // namespace gfxcheck
