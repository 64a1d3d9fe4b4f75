# gfxcheck with one more engine. It lies beside the real program so that it finds the same parts, and it is
# never installed.
add_executable(gfxcheck-scripted main.cpp script.cpp scripted_engine.cpp)
set_target_properties(gfxcheck-scripted PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(gfxcheck-scripted PRIVATE gfxcheck_cli nlohmann_json::nlohmann_json)
