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
  child/child_session.cpp
  child/connection.cpp
  child/engine_process.cpp
  builtin/backend.cpp
  builtin/builtin_engine.cpp
  builtin/graph.cpp
  builtin/hyperparameters.cpp
  builtin/cpu/attention.cpp
  builtin/cpu/cpu_backend.cpp
  builtin/cpu/experts.cpp
  builtin/cpu/matmul.cpp
  builtin/cpu/rounding.cpp
  builtin/cpu/row_operations.cpp
  builtin/gpu/attention.cpp
  builtin/gpu/device_memory.cpp
  builtin/gpu/device_weights.cpp
  builtin/gpu/gpu_backend.cpp
  builtin/gpu/instruments.cpp
  builtin/gpu/kernel.cpp
  builtin/gpu/multiplication.cpp
  llama/buffer_sizes.cpp
  llama/build.cpp
  llama/launcher.cpp
  llama/llama_engine.cpp
  llama/static_session.cpp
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

# Only the tracer shares its folder, because that folder goes on the engine's library path.
add_library(gfxcheck_tap MODULE llama/tap/channel.cpp llama/tap/context.cpp llama/tap/devices.cpp)
set_target_properties(gfxcheck_tap PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GFXCHECK_TAP_DIR}
)
target_compile_options(gfxcheck_tap PRIVATE -fno-exceptions -fno-rtti)
target_link_options(gfxcheck_tap PRIVATE LINKER:--as-needed)
target_link_libraries(gfxcheck_tap PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS gfxcheck_tap DESTINATION ${GFXCHECK_TAP_DIR})

# It brings its own C++ runtime, since the engine's may be older.
add_library(gfxcheck_tracer MODULE
  llama/tap/channel.cpp llama/tracer/distance.cpp llama/tracer/step.cpp llama/tracer/tensor.cpp llama/tracer/tracer.cpp
)
set_target_properties(gfxcheck_tracer PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GFXCHECK_TAP_DIR}
)
target_link_options(gfxcheck_tracer PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
target_link_libraries(gfxcheck_tracer PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS gfxcheck_tracer DESTINATION ${GFXCHECK_TAP_DIR})

add_dependencies(gfxcheck_engine gfxcheck_tap gfxcheck_tracer)
set_source_files_properties(llama/llama_engine.cpp llama/tap_session.cpp PROPERTIES COMPILE_DEFINITIONS
  "GFXCHECK_TAP_DIR=\"${GFXCHECK_TAP_DIR}\";GFXCHECK_TAP_NAME=\"$<TARGET_FILE_NAME:gfxcheck_tap>\";GFXCHECK_TRACER_NAME=\"$<TARGET_FILE_NAME:gfxcheck_tracer>\""
)

# Only the worker, gfxcheck-engine, loads a GPU's driver.
add_library(gfxcheck_drivers STATIC
  builtin/hip/hip_driver.cpp
  builtin/hip/runtime.cpp
  builtin/vulkan/abilities.cpp
  builtin/vulkan/vulkan_driver.cpp
  builtin/vulkan/vulkan_gpu.cpp
)
target_link_libraries(gfxcheck_drivers PUBLIC gfxcheck_engine PRIVATE Vulkan::Headers)
target_compile_definitions(gfxcheck_drivers PRIVATE VK_NO_PROTOTYPES)
add_executable(gfxcheck-engine builtin/worker/main.cpp builtin/worker/service.cpp)
set_target_properties(gfxcheck-engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(gfxcheck-engine PRIVATE gfxcheck_drivers)
install(TARGETS gfxcheck-engine DESTINATION libexec)
set_source_files_properties(builtin/builtin_engine.cpp PROPERTIES COMPILE_DEFINITIONS
  "GFXCHECK_WORKER=\"libexec/$<TARGET_FILE_NAME:gfxcheck-engine>\""
)
set_property(SOURCE builtin/builtin_engine.cpp builtin/worker/main.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  GFXCHECK_KERNEL_DIR="${GFXCHECK_KERNEL_DIR}"
)

add_subdirectory(builtin)
