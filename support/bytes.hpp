#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/error.hpp"

namespace gfxcheck {

static_assert(std::endian::native == std::endian::little, "every format here is little-endian");

using Bytes = std::span<const std::byte>;

inline Bytes bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Unaligned access. The caller has checked the bounds.
template <class T>
T load(const void* source) {
  static_assert(std::is_trivially_copyable_v<T>);
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <class T>
void store(void* destination, T value) {
  std::memcpy(destination, &value, sizeof value);
}

// Reads untrusted bytes in order. Reading past the end throws `overrun`.
class ByteReader {
public:
  ByteReader(Bytes bytes, Error overrun) : bytes_(bytes), overrun_(std::move(overrun)) {}

  size_t offset() const { return offset_; }
  size_t remaining() const { return bytes_.size() - offset_; }

  Bytes take(uint64_t count, size_t item_size = 1) {
    if (item_size != 0 && count > remaining() / item_size) {
      throw Error(overrun_);
    }
    const Bytes taken = bytes_.subspan(offset_, count * item_size);
    offset_ += taken.size();
    return taken;
  }

  template <class T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  template <class T>
  std::vector<T> read_array(uint64_t count) {
    const Bytes source = take(count, sizeof(T));
    std::vector<T> values(count);
    if (count != 0) {
      std::memcpy(values.data(), source.data(), source.size());
    }
    return values;
  }

  // A u64 length, then that many bytes.
  std::string_view read_string() { return text_of(take(read<uint64_t>())); }

private:
  Bytes bytes_;
  Error overrun_;
  size_t offset_ = 0;
};

class ByteWriter {
public:
  void append(Bytes bytes) { bytes_.append(text_of(bytes)); }

  template <class T>
  void write(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    append(std::as_bytes(std::span(&value, 1)));
  }

  template <class T>
  void write_array(const std::vector<T>& values) {
    append(std::as_bytes(std::span(values)));
  }

  void write_string(std::string_view text) {
    write<uint64_t>(text.size());
    append(bytes_of(text));
  }

  void pad_to(size_t alignment) { bytes_.append((alignment - bytes_.size() % alignment) % alignment, '\0'); }
  Bytes bytes() const { return bytes_of(bytes_); }

private:
  std::string bytes_;
};

}  // namespace gfxcheck
