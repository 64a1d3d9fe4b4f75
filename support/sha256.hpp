#pragma once

#include <memory>
#include <string>

#include "support/files.hpp"

struct evp_md_ctx_st;

namespace gfxcheck {

// Digests are 64 lower-case hexadecimal digits.
inline constexpr size_t sha256_digits = 64;

class Sha256 {
public:
  Sha256();
  void update(Bytes bytes);
  std::string finish();

private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(Bytes bytes);
std::string sha256_of_file(const fs::path& path);
bool is_sha256(std::string_view text);

}  // namespace gfxcheck
