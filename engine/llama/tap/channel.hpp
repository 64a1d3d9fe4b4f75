#pragma once

#include <cstddef>

#include "system.hpp"

// The tap lives in someone else's process, so on Linux it uses the C library and no C++ runtime.
namespace gfxcheck::tap {

// Whether gfxcheck started this process and is listening.
bool connected();

// Both end the process once gfxcheck has gone.
void send(const void* bytes, size_t size);
void receive(void* bytes, size_t size);

// Lines gather until they are sent as one text.
[[gnu::format(GFXCHECK_PRINTF, 1, 2)]] void add_line(const char* format, ...);
void send_lines();

[[noreturn]] void give_up(const char* missing);

// A function of llama.cpp or ggml. Null if this build lacks it.
template <class Signature>
Signature* find(const char* name) {
  return reinterpret_cast<Signature*>(next_function(name));
}

template <class Signature>
Signature& require(const char* name) {
  Signature* function = find<Signature>(name);
  if (function == nullptr) {
    give_up(name);
  }
  return *function;
}

}  // namespace gfxcheck::tap
