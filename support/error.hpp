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

// The message of an error that the caller can carry on after. An interruption is thrown again, since nothing
// may carry on after that.
inline std::string message_unless_interrupted(const Error& error) {
  if (error.kind() == Error::Kind::interrupted) {
    throw Error(error);
  }
  return error.what();
}

// Throws again any error that is not about the input.
inline void rethrow_unless_bad_input(const Error& error) {
  if (error.kind() != Error::Kind::bad_input) {
    throw Error(error);
  }
}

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
