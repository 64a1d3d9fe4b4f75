#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace gfxcheck {

// The program's own failure. An engine's failure is a value, never an exception.
// The message is one line: the cause, then the remedy.
class Error : public std::runtime_error {
public:
  enum class Kind { bad_input, trouble, interrupted };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

private:
  Kind kind_;
};

// The caller gave us something that we can't use.
template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

// The input was fine, but we could not do the work.
template <class... Args>
Error trouble(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::trouble, fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace gfxcheck
