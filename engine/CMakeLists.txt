gfxcheck_layer(engine ON host SOURCES
  logits.cpp
  scenario.cpp
  model/architecture.cpp
  model/byte_pair_tokenizer.cpp
  model/formats.cpp
  model/gguf.cpp
  model/gguf_writer.cpp
  model/metadata.cpp
  model/sentencepiece_tokenizer.cpp
  model/symbol_merging.cpp
  model/tokenizer.cpp
  builtin/backend.cpp
  builtin/graph.cpp
  builtin/hyperparameters.cpp
  builtin/cpu/attention.cpp
  builtin/cpu/cpu_backend.cpp
  builtin/cpu/experts.cpp
  builtin/cpu/matmul.cpp
  builtin/cpu/rounding.cpp
  builtin/cpu/row_operations.cpp
  llama/build.cpp
  llama/launcher.cpp
  llama/llama_engine.cpp
  llama/static_session.cpp
  llama/tap_connection.cpp
  llama/tap_session.cpp
  llama/user_flags.cpp
  server/connection.cpp
  server/model_identity.cpp
  server/server_engine.cpp
  server/text_requests.cpp
  server/token_requests.cpp
)
# The reference's loops rely on the vectoriser.
get_target_property(numeric_sources gfxcheck_engine SOURCES)
list(FILTER numeric_sources INCLUDE REGEX "/cpu/|formats|logits")
set_source_files_properties(${numeric_sources} PROPERTIES COMPILE_OPTIONS "${GFXCHECK_NUMERIC_OPTIONS}")
target_link_libraries(gfxcheck_engine PRIVATE fp16 PkgConfig::openblas PkgConfig::pcre2 PkgConfig::re2)

# Alone in its folder, because that folder goes on the engine's library path.
add_library(gfxcheck_tap MODULE llama/tap/channel.cpp llama/tap/context.cpp llama/tap/devices.cpp)
set_target_properties(gfxcheck_tap PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GFXCHECK_TAP_DIR}
)
target_compile_options(gfxcheck_tap PRIVATE -fno-exceptions -fno-rtti)
target_link_options(gfxcheck_tap PRIVATE LINKER:--as-needed)
target_link_libraries(gfxcheck_tap PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS gfxcheck_tap DESTINATION ${GFXCHECK_TAP_DIR})

add_dependencies(gfxcheck_engine gfxcheck_tap)
set_source_files_properties(llama/llama_engine.cpp llama/tap_connection.cpp PROPERTIES COMPILE_DEFINITIONS
  "GFXCHECK_TAP_DIR=\"${GFXCHECK_TAP_DIR}\";GFXCHECK_TAP_NAME=\"$<TARGET_FILE_NAME:gfxcheck_tap>\""
)
