if(WIN32)
  set(system windows)
else()
  set(system linux)
endif()
set(tap_name ${CMAKE_SHARED_MODULE_PREFIX}gfxcheck_tap${CMAKE_SHARED_MODULE_SUFFIX})
set(tracer_name ${CMAKE_SHARED_MODULE_PREFIX}gfxcheck_tracer${CMAKE_SHARED_MODULE_SUFFIX})
set_source_files_properties(
  llama/build_info.cpp llama/tap_command_${system}.cpp llama/tap/host_windows.cpp llama/tap/system_windows.cpp
  PROPERTIES COMPILE_DEFINITIONS
  "GFXCHECK_TAP_DIR=\"${GFXCHECK_TAP_DIR}\";GFXCHECK_TAP_NAME=\"${tap_name}\";GFXCHECK_TRACER_NAME=\"${tracer_name}\""
)
target_sources(gfxcheck_engine PRIVATE llama/tap_command_${system}.cpp)

# Only the tracer shares its folder, because that folder goes on the engine's library path.
add_library(gfxcheck_tap MODULE
  llama/tap/batches.cpp llama/tap/channel.cpp llama/tap/context.cpp llama/tap/devices.cpp llama/tap/half_sums.cpp
  llama/tap/layer_weights.cpp llama/tap/near_ties.cpp llama/tap/pictures.cpp llama/tap/saved_state.cpp llama/tap/survey.cpp
  llama/tap/system_${system}.cpp
)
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
  llama/tap/system_${system}.cpp
)
set_target_properties(gfxcheck_tracer PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GFXCHECK_TAP_DIR}
)
target_link_options(gfxcheck_tracer PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
target_link_libraries(gfxcheck_tracer PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS gfxcheck_tracer DESTINATION ${GFXCHECK_TAP_DIR})

add_dependencies(gfxcheck_engine gfxcheck_tap gfxcheck_tracer)

# It lies apart from gfxcheck's other programs, so that the engine never loads one of their DLLs.
if(WIN32)
  gfxcheck_program(gfxcheck-tap ${GFXCHECK_TAP_DIR} llama/tap/host_windows.cpp)
  add_dependencies(gfxcheck_engine gfxcheck-tap)
endif()
