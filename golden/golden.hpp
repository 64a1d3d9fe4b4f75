#pragma once

// The right logits for one model at chosen positions of fixed token streams, and how far
// legitimate rounding moves them. Little-endian:
//
//   golden   = "GFXGOLD\n" version:u32 model_sha256:string producer vocabulary:u32 form:u32
//              stream_count:u32 stream* track_count:u32 track* padding row* checksum
//   producer = kind:u32 label:string sha256:string
//   stream   = token_count:u32 token:i32* position_count:u32 position:i32*
//   track    = name:string (error:f32 worst:f32){one per row}
//   string   = length:u64 byte{length}
//   checksum = the SHA-256 of all that comes before, in 64 hexadecimal digits
//
// Rows follow the streams' positions in order, start at a multiple of 8, and are laid out as
// rows.hpp says. The version is 1.

#include <map>
#include <set>

#include "engine/scenario.hpp"
#include "golden/rows.hpp"
#include "support/mapped_file.hpp"

namespace gfxcheck {

struct Stream {
  Tokens tokens;
  // Those that have a row, in rising order.
  std::vector<int> positions;
};

// What a golden has to hold. Sequence i of a scenario reads stream i.
struct Coverage {
  std::vector<Stream> streams;
  std::set<KvType> caches;

  size_t row_count() const;
  size_t token_count() const;
};

struct Producer {
  enum class Kind : uint32_t { builtin, llama_cpu };
  Kind kind = Kind::builtin;
  std::string label;
  // Of the llama.cpp build. Empty for the built-in reference.
  std::string sha256;
};

std::string_view name_of(Producer::Kind kind);

// How far a run with legitimate rounding landed from one row.
struct RowNoise {
  float error = 0;
  float worst = 0;
};

// A track has a RowNoise for each row. There is one named after each cache type, and this one if
// the model's routers have near-ties.
inline constexpr std::string_view router_track = "router";

struct GoldenHeader {
  std::string model_sha256;
  Producer producer;
  RowCodec codec{RowForm::whole, 0};
  std::vector<Stream> streams;
  std::map<std::string, std::vector<RowNoise>, std::less<>> tracks;
};

void write_golden(const GoldenHeader& header, Bytes rows, const fs::path& path);

// A mapped golden file.
class Golden {
public:
  // Refuses a file that is damaged in any way.
  explicit Golden(const fs::path& path);

  const GoldenHeader& header() const { return header_; }
  const fs::path& path() const { return path_; }
  size_t row_count() const { return rows_.size() / header_.codec.row_bytes(); }

  std::optional<size_t> find_row(int stream, int position) const;
  Bytes row(size_t index) const;

  // Whether it has those positions and cache types. Its tokens may be others.
  bool covers(const Coverage& coverage) const;

private:
  fs::path path_;
  MappedFile file_;
  GoldenHeader header_;
  Bytes rows_;
};

}  // namespace gfxcheck
