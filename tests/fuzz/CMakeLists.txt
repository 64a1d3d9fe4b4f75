add_library(fuzzed_readers STATIC readers.cpp fuzzer.cpp)
target_link_libraries(fuzzed_readers PUBLIC gfxcheck_validation)

add_executable(fuzz_seeds seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE gfxcheck_golden)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzed_readers -fsanitize=fuzzer)
endif()
