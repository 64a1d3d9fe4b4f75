#include "model/gguf.hpp"

#include <algorithm>

namespace gfxcheck {
namespace {

constexpr uint64_t most_entries = 1 << 20;
constexpr uint64_t most_values = uint64_t{1} << 48U;

Tensor read_tensor_header(ByteReader& reader, const Error& damaged) {
  Tensor tensor{.name = reader.read_string()};
  const auto rank = reader.read<uint32_t>();
  if (rank > tensor.shape.size()) {
    throw Error(damaged);
  }
  uint64_t values = 1;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    const auto extent = reader.read<uint64_t>();
    if (extent > most_values / values) {
      throw Error(damaged);
    }
    tensor.shape.at(axis) = extent;
    values *= std::max<uint64_t>(extent, 1);
  }
  tensor.format = find_format(reader.read<uint32_t>());
  if (tensor.format != nullptr && tensor.columns() % tensor.format->block_values != 0) {
    throw Error(damaged);
  }
  return tensor;
}

}  // namespace

void Tensor::decode_rows(size_t first, size_t count, float* values) const {
  format->decode(data.data() + first * format->row_bytes(columns()), values,
                 count * columns() / format->block_values);
}

std::vector<float> Tensor::decode() const {
  std::vector<float> values(value_count());
  format->decode(data.data(), values.data(), values.size() / format->block_values);
  return values;
}

GgufContents parse_gguf(Bytes bytes, const std::string& name) {
  if (bytes.empty()) {
    throw bad_input("{} is empty. Download it again.", name);
  }
  if (text_of(bytes).starts_with("version https://git-lfs")) {
    throw bad_input("{} is a Git LFS pointer, not the model. Run git lfs pull.", name);
  }
  if (!text_of(bytes).starts_with(gguf_magic)) {
    throw bad_input("{} is not a GGUF file. Give a .gguf model; llama.cpp's convert_hf_to_gguf.py makes one.",
                    name);
  }
  const Error truncated = bad_input("{} is truncated. Download it again.", name);
  const Error damaged = bad_input("{} has a damaged GGUF header. Download it again.", name);
  ByteReader reader(bytes, truncated);
  reader.take(gguf_magic.size());
  if (const auto version = reader.read<uint32_t>(); version != 2 && version != 3) {
    throw bad_input("{} is GGUF version {}. Convert it to little-endian version 3.", name, version);
  }
  const auto tensor_count = reader.read<uint64_t>();
  const auto pair_count = reader.read<uint64_t>();
  if (tensor_count > most_entries || pair_count > most_entries) {
    throw Error(damaged);
  }

  GgufContents contents{.metadata = Metadata(reader, pair_count, damaged)};
  std::vector<uint64_t> offsets;
  for (uint64_t index = 0; index < tensor_count; ++index) {
    contents.tensors.push_back(read_tensor_header(reader, damaged));
    offsets.push_back(reader.read<uint64_t>());
  }
  const size_t alignment = contents.metadata.count("general.alignment").value_or(gguf_default_alignment);
  if (!std::has_single_bit(alignment)) {
    throw Error(damaged);
  }
  size_t after_last = offsets.empty() ? 0 : bytes.size();
  for (size_t index = 0; index < offsets.size(); ++index) {
    Tensor& tensor = contents.tensors[index];
    ByteReader data = reader;
    data.take((alignment - data.offset() % alignment) % alignment);
    const size_t size = tensor.format != nullptr ? tensor.format->row_bytes(tensor.value_count()) : 0;
    if (offsets[index] > data.remaining() || size > data.remaining() - offsets[index]) {
      throw bad_input(
          "{} is truncated: it ends before the end of the tensor {} (suspect-model). Compare its size with "
          "that on the page that it came from, and download it again.",
          name, tensor.name);
    }
    data.take(offsets[index]);
    tensor.data = data.take(size);
    after_last = std::min(after_last, tensor.format != nullptr ? data.remaining() : 0);
  }
  contents.surplus_bytes = after_last < alignment ? 0 : after_last;
  return contents;
}

Gguf::Gguf(const fs::path& path, const fs::path& projector) {
  metadata_ = add_part(path);
  const int parts = metadata_.count("split.count").value_or(1);
  const auto suffix = [&](int part) { return fmt::format("-{:05}-of-{:05}.gguf", part, parts); };
  const std::string first = path.string();
  if (parts > 1 && !first.ends_with(suffix(1))) {
    throw bad_input("{} is one of {} parts. Give the first, whose name ends in {}.", first, parts, suffix(1));
  }
  for (int part = 2; part <= parts; ++part) {
    const std::string next = first.substr(0, first.size() - suffix(1).size()) + suffix(part);
    if (!fs::exists(next)) {
      throw bad_input("{} is missing. Put all {} parts of the model in one folder.", next, parts);
    }
    add_part(next);
  }
  if (architecture().empty() || tensors_.empty() || vocabulary_size() < 2) {
    throw bad_input("{} is a GGUF file, but not a language model. Give the model's main file.", first);
  }
  if (!projector.empty()) {
    Gguf file;
    file.metadata_ = file.add_part(projector);
    if (file.metadata_.count("clip.vision.patch_size").value_or(0) == 0) {
      throw bad_input("{} has no vision encoder. Give --mmproj the model's mmproj file.", projector.string());
    }
    projector_ = std::make_shared<Gguf>(std::move(file));
  }
}

Metadata Gguf::add_part(const fs::path& path) {
  paths_.push_back(path);
  GgufContents contents = parse_gguf(files_.emplace_back(path).bytes(), path.string());
  for (const Tensor& tensor : contents.tensors) {
    if (!tensors_.emplace(tensor.name, tensor).second) {
      throw bad_input("{} holds the tensor {} twice. Download it again.", path.string(), tensor.name);
    }
  }
  surplus_bytes_ += contents.surplus_bytes;
  return std::move(contents.metadata);
}

const Tensor* Gguf::find_tensor(std::string_view name) const {
  const auto found = tensors_.find(name);
  return found == tensors_.end() ? nullptr : &found->second;
}

std::string Gguf::architecture() const {
  return std::string(metadata_.text("general.architecture").value_or(""));
}

std::optional<int> Gguf::dimension(std::string_view key) const {
  return metadata_.count(fmt::format("{}.{}", architecture(), key));
}

bool Gguf::has_recurrent_state() const {
  constexpr std::array state_sizes{"ssm.conv_kernel", "ssm.state_size", "wkv.head_size", "shortconv.l_cache"};
  // MiniMax-01's state has the size of its heads, so no key tells of it.
  return architecture() == "minimax-01" ||
         std::ranges::any_of(state_sizes, [&](const char* key) { return dimension(key).has_value(); });
}

std::vector<const Format*> Gguf::formats() const {
  std::vector<const Format*> found;
  for (const auto& [name, tensor] : tensors_) {
    if (tensor.format != nullptr && std::ranges::count(found, tensor.format) == 0) {
      found.push_back(tensor.format);
    }
  }
  return found;
}

int Gguf::head_size() const {
  const int heads = dimension("attention.head_count").value_or(0);
  return dimension("attention.key_length")
      .value_or(heads > 0 ? dimension("embedding_length").value_or(0) / heads : 0);
}

int Gguf::vocabulary_size() const {
  constexpr uint64_t most_tokens = 1 << 22;
  const Tensor* embeddings = find_tensor("token_embd.weight");
  return embeddings != nullptr && embeddings->rows() <= most_tokens ? static_cast<int>(embeddings->rows())
                                                                    : 0;
}

bool Gguf::has_tokens(const Tokens& tokens) const {
  const int size = vocabulary_size();
  return std::ranges::all_of(tokens, [&](Token token) { return token >= 0 && token < size; });
}

uint64_t Gguf::parameter_count() const {
  uint64_t count = 0;
  for (const auto& entry : tensors_) {
    count += entry.second.value_count();
  }
  return count;
}

uint64_t Gguf::size_in_bytes() const {
  uint64_t size = 0;
  for (const MappedFile& file : files_) {
    size += file.bytes().size();
  }
  return size;
}

void Gguf::release_pages() const {
  std::ranges::for_each(files_, &MappedFile::release_pages);
  if (projector_) {
    projector_->release_pages();
  }
}

}  // namespace gfxcheck
