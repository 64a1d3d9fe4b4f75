#pragma once

#include <algorithm>
#include <optional>

#include <nlohmann/json.hpp>

#include "report/json_output.hpp"

// Only for source files that write JSON, since it brings in the whole library.
namespace gfxcheck {

template <class T>
Json list_of(const std::vector<T>& items, Json (*convert)(const T&)) {
  Json list = Json::array();
  std::ranges::transform(items, std::back_inserter(list), convert);
  return list;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace gfxcheck
