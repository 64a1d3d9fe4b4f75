gfxcheck_layer(model ON host SOURCES
  architecture.cpp
  byte_pair_tokenizer.cpp
  formats.cpp
  gguf.cpp
  gguf_writer.cpp
  metadata.cpp
  sentencepiece_tokenizer.cpp
  symbol_merging.cpp
  tokenizer.cpp
)
# The loops that decode weights rely on the vectoriser.
set_source_files_properties(formats.cpp PROPERTIES COMPILE_OPTIONS "${GFXCHECK_NUMERIC_OPTIONS}")
target_link_libraries(gfxcheck_model PRIVATE fp16 PkgConfig::pcre2 PkgConfig::re2)
