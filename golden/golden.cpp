#include "golden/golden.hpp"

#include <algorithm>
#include <cmath>

#include "support/sha256.hpp"

namespace gfxcheck {
namespace {

constexpr std::string_view magic = "GFXGOLD\n";
constexpr uint32_t version = 1;
constexpr size_t row_alignment = 8;

template <class T>
void write_list(ByteWriter& writer, const std::vector<T>& values) {
  writer.write(static_cast<uint32_t>(values.size()));
  writer.write_array(values);
}

bool is_sound(const Stream& stream, int vocabulary) {
  const std::vector<int>& positions = stream.positions;
  return std::ranges::all_of(stream.tokens, [&](Token token) { return token >= 0 && token < vocabulary; }) &&
         std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end() &&
         (positions.empty() || (positions.front() >= 0 && positions.back() < std::ssize(stream.tokens)));
}

bool is_sound(const RowNoise& noise) {
  return std::isfinite(noise.error + noise.worst) && noise.error >= 0 && noise.worst >= 0;
}

GoldenHeader read_header(ByteReader& reader, const Error& damaged) {
  const auto require = [&](bool holds) {
    if (!holds) {
      throw Error(damaged);
    }
  };
  GoldenHeader header{
      std::string(reader.read_string()),
      {reader.read<Producer::Kind>(), std::string(reader.read_string()), std::string(reader.read_string())}};
  const auto vocabulary = reader.read<int32_t>();
  const auto form = reader.read<RowForm>();
  require(vocabulary > 1 && form <= RowForm::compact && header.producer.kind <= Producer::Kind::llama_cpu);
  header.codec = RowCodec(form, vocabulary);
  size_t rows = 0;
  for (auto left = reader.read<uint32_t>(); left > 0; --left) {
    Stream& stream = header.streams.emplace_back();
    stream.tokens = reader.read_array<Token>(reader.read<uint32_t>());
    stream.positions = reader.read_array<int>(reader.read<uint32_t>());
    require(is_sound(stream, vocabulary));
    rows += stream.positions.size();
  }
  for (auto left = reader.read<uint32_t>(); left > 0; --left) {
    std::vector<RowNoise>& track = header.tracks[std::string(reader.read_string())];
    track = reader.read_array<RowNoise>(rows);
    require(std::ranges::all_of(track, [](const RowNoise& noise) { return is_sound(noise); }));
  }
  return header;
}

}  // namespace

std::string_view name_of(Producer::Kind kind) {
  return kind == Producer::Kind::builtin ? "builtin" : "llama.cpp";
}

size_t Coverage::row_count() const {
  size_t count = 0;
  for (const Stream& stream : streams) {
    count += stream.positions.size();
  }
  return count;
}

size_t Coverage::token_count() const {
  size_t count = 0;
  for (const Stream& stream : streams) {
    count += stream.tokens.size();
  }
  return count;
}

void write_golden(const GoldenHeader& header, Bytes rows, const fs::path& path) {
  ByteWriter writer;
  writer.append(bytes_of(magic));
  writer.write(version);
  writer.write_string(header.model_sha256);
  writer.write(header.producer.kind);
  writer.write_string(header.producer.label);
  writer.write_string(header.producer.sha256);
  writer.write(header.codec.vocabulary());
  writer.write(header.codec.form());
  writer.write(static_cast<uint32_t>(header.streams.size()));
  for (const Stream& stream : header.streams) {
    write_list(writer, stream.tokens);
    write_list(writer, stream.positions);
  }
  writer.write(static_cast<uint32_t>(header.tracks.size()));
  for (const auto& [name, track] : header.tracks) {
    writer.write_string(name);
    writer.write_array(track);
  }
  writer.pad_to(row_alignment);

  AtomicFile file(path);
  Sha256 checksum;
  for (const Bytes part : {writer.bytes(), rows}) {
    file.write(part);
    checksum.update(part);
  }
  file.write(bytes_of(checksum.finish()));
  file.commit();
}

Golden::Golden(const fs::path& path) : path_(path), file_(path) {
  const std::string name = path.string();
  const Bytes bytes = file_.bytes();
  if (!text_of(bytes).starts_with(magic)) {
    throw bad_input("{} is not a golden. Make one with gfxcheck golden make.", name);
  }
  const Error damaged = bad_input("the golden {} is damaged. Make it again with gfxcheck golden make.", name);
  const Bytes body = bytes.first(bytes.size() - std::min(bytes.size(), sha256_digits));
  ByteReader reader(body, damaged);
  reader.take(magic.size());
  const auto found_version = reader.read<uint32_t>();
  if (sha256(body) != text_of(bytes.last(sha256_digits))) {
    throw Error(damaged);
  }
  if (found_version != version) {
    throw bad_input("{} is a golden of version {}, which a later gfxcheck wrote. Upgrade gfxcheck.", name,
                    found_version);
  }
  header_ = read_header(reader, damaged);
  reader.take((row_alignment - reader.offset() % row_alignment) % row_alignment);
  rows_ = reader.take(Coverage{header_.streams}.row_count(), header_.codec.row_bytes());
  if (reader.remaining() != 0) {
    throw Error(damaged);
  }
}

std::optional<size_t> Golden::find_row(int stream, int position) const {
  if (stream < 0 || stream >= std::ssize(header_.streams)) {
    return std::nullopt;
  }
  size_t index = 0;
  for (const Stream& earlier : std::span(header_.streams).first(stream)) {
    index += earlier.positions.size();
  }
  const std::vector<int>& positions = header_.streams[stream].positions;
  const auto found = std::ranges::lower_bound(positions, position);
  return found != positions.end() && *found == position ? std::optional(index + (found - positions.begin()))
                                                        : std::nullopt;
}

Bytes Golden::row(size_t index) const {
  return rows_.subspan(index * header_.codec.row_bytes(), header_.codec.row_bytes());
}

bool Golden::covers(const Coverage& coverage) const {
  for (size_t index = 0; index < coverage.streams.size(); ++index) {
    const Stream& wanted = coverage.streams[index];
    if (index >= header_.streams.size() || header_.streams[index].tokens.size() < wanted.tokens.size() ||
        !std::ranges::includes(header_.streams[index].positions, wanted.positions)) {
      return false;
    }
  }
  return std::ranges::all_of(coverage.caches,
                             [&](KvType type) { return header_.tracks.contains(name_of(type)); });
}

}  // namespace gfxcheck
