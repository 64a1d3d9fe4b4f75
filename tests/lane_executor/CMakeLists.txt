find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# Each is laid out as a ROCm install, for --rocm.
foreach(name lane_executor lane_executor_assuming_32)
  add_library(${name} MODULE kernels.cpp runtime.cpp workgroup.cpp)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY ${name}/lib)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -fno-strict-aliasing -Wno-unused-parameter -fvisibility=hidden)
  target_link_libraries(${name} PRIVATE Boost::context fp16 ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(lane_executor_assuming_32 PRIVATE ROUTING_ASSUMES_32_LANES)
