find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# This folder is laid out as a ROCm install, for --rocm.
add_library(lane_executor MODULE attributes.cpp kernels.cpp runtime.cpp workgroup.cpp)
set_source_files_properties(attributes.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__
)
set_target_properties(lane_executor PROPERTIES OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY lib)
target_include_directories(lane_executor PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(lane_executor PRIVATE -fno-strict-aliasing -Wno-unused-parameter -fvisibility=hidden)
target_link_libraries(lane_executor PRIVATE Boost::context fp16 ${CMAKE_DL_LIBS})
