gfxcheck_layer(engine ON model SOURCES
  factory.cpp
  launch_memory.cpp
  logits.cpp
  pasted_command.cpp
  scenario.cpp
  child/child_session.cpp
  child/connection.cpp
  child/engine_process.cpp
  child/tally.cpp
  builtin/backend.cpp
  builtin/builtin_engine.cpp
  builtin/cpu/attention.cpp
  builtin/cpu/cpu_backend.cpp
  builtin/cpu/execute.cpp
  builtin/cpu/experts.cpp
  builtin/cpu/key_selection.cpp
  builtin/cpu/matmul.cpp
  builtin/cpu/ngrams.cpp
  builtin/cpu/patches.cpp
  builtin/cpu/recurrence.cpp
  builtin/cpu/rounding.cpp
  builtin/cpu/row_operations.cpp
  builtin/gpu/attention.cpp
  builtin/gpu/device_memory.cpp
  builtin/gpu/device_weights.cpp
  builtin/gpu/gpu_backend.cpp
  builtin/gpu/grid_parts.cpp
  builtin/gpu/instruments.cpp
  builtin/gpu/kernel.cpp
  builtin/gpu/multiplication.cpp
  builtin/gpu/obstacles.cpp
  builtin/gpu/recurrence.cpp
  llama/buffer_sizes.cpp
  llama/build.cpp
  llama/build_choice.cpp
  llama/build_digest.cpp
  llama/build_info.cpp
  llama/build_label.cpp
  llama/known_names.cpp
  llama/launcher.cpp
  llama/llama_adapter.cpp
  llama/llama_engine.cpp
  llama/loopback_server.cpp
  llama/server_session.cpp
  llama/switches.cpp
  llama/tap_session.cpp
  llama/tokenizing.cpp
  llama/user_flags.cpp
  server/connection.cpp
  server/model_identity.cpp
  server/ollama_rows.cpp
  server/one_row_requests.cpp
  server/prompt_requests.cpp
  server/server_engine.cpp
  server/text_requests.cpp
  server/token_requests.cpp
)
# The reference's loops rely on the vectoriser.
get_target_property(numeric_sources gfxcheck_engine SOURCES)
list(FILTER numeric_sources INCLUDE REGEX "/cpu/|logits")
set_source_files_properties(${numeric_sources} PROPERTIES COMPILE_OPTIONS "${GFXCHECK_NUMERIC_OPTIONS}")
target_link_libraries(gfxcheck_engine PRIVATE fp16 PkgConfig::openblas PkgConfig::re2)

include(llama/Tap.cmake)

# Only the worker, gfxcheck-engine, loads a GPU's driver.
add_library(gfxcheck_drivers STATIC
  builtin/hip/hip_driver.cpp
  builtin/hip/runtime.cpp
  builtin/vulkan/abilities.cpp
  builtin/vulkan/vulkan_driver.cpp
  builtin/vulkan/vulkan_gpu.cpp
)
target_link_libraries(gfxcheck_drivers PUBLIC gfxcheck_engine PRIVATE hip_runtime_api Vulkan::Headers)
target_compile_definitions(gfxcheck_drivers PRIVATE VK_NO_PROTOTYPES)
gfxcheck_program(gfxcheck-engine ${GFXCHECK_HELPER_DIR} builtin/worker/main.cpp builtin/worker/service.cpp)
target_link_libraries(gfxcheck-engine PRIVATE gfxcheck_drivers)
set_source_files_properties(builtin/builtin_engine.cpp PROPERTIES COMPILE_DEFINITIONS
  "GFXCHECK_WORKER=\"${GFXCHECK_HELPER_DIR}/$<TARGET_FILE_NAME:gfxcheck-engine>\""
)
set_property(SOURCE builtin/builtin_engine.cpp builtin/worker/main.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  GFXCHECK_KERNEL_DIR="${GFXCHECK_KERNEL_DIR}"
)

add_subdirectory(builtin)
