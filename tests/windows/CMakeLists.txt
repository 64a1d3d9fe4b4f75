# Stand-ins for Git and for AMD's HIP runtime. They are not installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins)
set(CMAKE_UNITY_BUILD OFF)

add_executable(git git_windows.cpp ${GFXCHECK_PROGRAM_RESOURCES})

foreach(patch 1 2)
  configure_file(version.rc.in version-${patch}.rc @ONLY)
  add_library(amdhip64-${patch} SHARED library_windows.cpp ${CMAKE_CURRENT_BINARY_DIR}/version-${patch}.rc)
endforeach()
set_target_properties(amdhip64-1 amdhip64-2 PROPERTIES PREFIX "")

add_subdirectory(../lane_executor ${PROJECT_BINARY_DIR}/stand-ins/lane_executor)
