# This folder is laid out as a ROCm install, for --rocm.
add_library(lane_executor MODULE attributes.cpp kernels.cpp runtime.cpp workgroup.cpp)
set_source_files_properties(attributes.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__
)
target_include_directories(lane_executor PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(lane_executor PRIVATE -fno-strict-aliasing -Wno-unused-parameter -fvisibility=hidden)
if(WIN32)
  target_sources(lane_executor PRIVATE system_windows.cpp)
  target_compile_definitions(lane_executor PRIVATE SHARED_SECTION=".data$shared_m")
  set_target_properties(lane_executor PROPERTIES PREFIX "" OUTPUT_NAME amdhip64_6 LIBRARY_OUTPUT_DIRECTORY bin)
else()
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
  target_sources(lane_executor PRIVATE system_linux.cpp)
  target_compile_definitions(lane_executor PRIVATE SHARED_SECTION="shared_memory")
  set_target_properties(lane_executor PROPERTIES OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY lib)
  target_link_libraries(lane_executor PRIVATE Boost::context fp16 ${CMAKE_DL_LIBS})
endif()
