# Each file in architectures/ defines the function of its own name, and needs no line here.
file(GLOB architecture_files CONFIGURE_DEPENDS architectures/*.cpp)
list(TRANSFORM architecture_files REPLACE "^.*/(.*)\\.cpp$" "EACH(\\1)" OUTPUT_VARIABLE architectures)
list(JOIN architectures " " architectures)
file(CONFIGURE OUTPUT architecture_list.hpp CONTENT "#pragma once\n#define GFXCHECK_ARCHITECTURES(EACH) @architectures@\n")

gfxcheck_layer(model ON host SOURCES
  ${architecture_files}
  architecture.cpp
  blocks/attention.cpp
  blocks/deepseek.cpp
  blocks/feed_forward.cpp
  blocks/qwen_hybrid.cpp
  blocks/rope.cpp
  blocks/transformer.cpp
  blocks/vision_transformer.cpp
  byte_pair_tokenizer.cpp
  chat_forms.cpp
  formats.cpp
  gguf.cpp
  gguf_writer.cpp
  graph_builder.cpp
  key_reader.cpp
  lattice_formats.cpp
  lattices.cpp
  metadata.cpp
  picture.cpp
  projectors.cpp
  sentencepiece_tokenizer.cpp
  symbol_merging.cpp
  tokenizer.cpp
  weight_damage.cpp
)
# The loops that decode weights rely on the vectoriser.
set_source_files_properties(formats.cpp lattice_formats.cpp weight_damage.cpp PROPERTIES COMPILE_OPTIONS "${GFXCHECK_NUMERIC_OPTIONS}")
target_link_libraries(gfxcheck_model PRIVATE fp16 PkgConfig::pcre2 PkgConfig::re2)
target_include_directories(gfxcheck_model PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
