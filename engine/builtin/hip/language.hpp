// GLSL's types, in C++. The includer defines DEVICE. It needs no header, so that a bare clang or nvcc builds
// it.
#pragma once

#define INOUT(Type) Type&  // NOLINT(bugprone-macro-parentheses)

using uint = unsigned int;
using Address = unsigned long long;

template <class T>
struct alignas(16) Four {
  T parts[4];

  DEVICE T& operator[](uint index) { return parts[index]; }
  DEVICE T operator[](uint index) const { return parts[index]; }
};

using uvec4 = Four<uint>;
using vec4 = Four<float>;

template <class To, class From>
DEVICE To same_bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}
