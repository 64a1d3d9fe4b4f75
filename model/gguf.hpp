#pragma once

// GGUF, versions 2 and 3, little-endian:
//
//   file   = "GGUF" version:u32 tensor_count:u64 pair_count:u64 pair* tensor* padding data
//   pair   = key:string type:u32 value
//   tensor = name:string rank:u32 extent:u64{rank} format:u32 offset:u64
//   string = length:u64 byte{length}
//
// Offsets count from `data`, which is aligned to general.alignment (32 by default).

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/formats.hpp"
#include "model/metadata.hpp"
#include "model/token.hpp"
#include "support/mapped_file.hpp"

namespace gfxcheck {

inline constexpr std::string_view gguf_magic = "GGUF";
inline constexpr size_t gguf_default_alignment = 32;

// Innermost first: the length of a row, rows, experts. Unused extents are 1.
using Shape = std::array<uint64_t, 4>;

struct Tensor {
  std::string_view name;
  Shape shape{1, 1, 1, 1};
  // Null, and `data` empty, for a format newer than this program.
  const Format* format = nullptr;
  Bytes data;

  size_t columns() const { return shape[0]; }
  size_t rows() const { return shape[1]; }
  uint64_t value_count() const { return shape[0] * shape[1] * shape[2] * shape[3]; }
  bool holds_experts() const { return name.find("_exps.") != std::string_view::npos; }

  // Rows count on through the experts.
  void decode_rows(size_t first, size_t count, float* values) const;
  std::vector<float> decode() const;
};

// One file's contents. It points into `bytes`, and every tensor lies within them.
struct GgufContents {
  Metadata metadata;
  std::vector<Tensor> tensors;
  uint64_t surplus_bytes = 0;
};
GgufContents parse_gguf(Bytes bytes, const std::string& name);

// A mapped model: one file, or the first of a split set, which brings in the others.
class Gguf {
public:
  // A model with a projector sees the test picture in each sequence, after the first token.
  explicit Gguf(const fs::path& path, const fs::path& projector = {});

  // The file of its vision encoder, which llama.cpp calls an mmproj. May be null.
  const Gguf* projector() const { return projector_.get(); }

  // llama.cpp's flags that change what this model computes, such as --lora FILE. Only llama.cpp follows them.
  const std::vector<std::string>& adjustments() const { return adjustments_; }
  void adjust(std::vector<std::string> flags) { adjustments_ = std::move(flags); }

  const std::vector<fs::path>& paths() const { return paths_; }
  const Metadata& metadata() const { return metadata_; }
  const std::map<std::string_view, Tensor>& tensors() const { return tensors_; }
  const Tensor* find_tensor(std::string_view name) const;

  std::string architecture() const;
  // A count under the architecture's prefix, such as "block_count".
  std::optional<int> dimension(std::string_view key) const;
  // Some of its layers keep one state for a whole sequence, so the model can't go back to an earlier
  // position.
  bool has_recurrent_state() const;
  // The known formats of its tensors, each once.
  std::vector<const Format*> formats() const;
  int head_size() const;
  int vocabulary_size() const;
  bool has_tokens(const Tokens& tokens) const;
  uint64_t parameter_count() const;
  uint64_t size_in_bytes() const;
  // What its files hold after their last tensors and the padding. 0 if an unknown format hides that.
  uint64_t surplus_bytes() const { return surplus_bytes_; }

  // Takes the weights that have been read out of this process's memory. They stay valid.
  void release_pages() const;

private:
  Gguf() = default;
  Metadata add_part(const fs::path& path);

  std::vector<fs::path> paths_;
  std::vector<MappedFile> files_;
  Metadata metadata_;
  std::map<std::string_view, Tensor> tensors_;
  std::shared_ptr<const Gguf> projector_;
  std::vector<std::string> adjustments_;
  uint64_t surplus_bytes_ = 0;
};

}  // namespace gfxcheck
