gfxcheck_layer(support SOURCES
  archive.cpp
  calendar.cpp
  cgroup_memory.cpp
  config_value.cpp
  database.cpp
  decompress.cpp
  file_lock.cpp
  files.cpp
  http.cpp
  interrupt.cpp
  json_input.cpp
  mapped_file.cpp
  message_pack.cpp
  parallel.cpp
  sha256.cpp
  system.cpp
  text.cpp
  text_input.cpp
  version.cpp
  watched_process.cpp
  LINUX
  child_process_posix.cpp
  file_lock_posix.cpp
  http_server_posix.cpp
  operating_system_linux.cpp
  parent_channel_posix.cpp
  mapped_file_linux.cpp
  process_activity_linux.cpp
  shared_library_linux.cpp
  socket_posix.cpp
  system_linux.cpp
  wrapper/relayed_process_linux.cpp
  wrapper/wrapper_linux.cpp
  WINDOWS
  child_process_windows.cpp
  file_lock_windows.cpp
  mapped_file_windows.cpp
  operating_system_windows.cpp
  parent_channel_windows.cpp
  shared_library_windows.cpp
  system_windows.cpp
  win32_windows.cpp
  wrapper/wrapper_windows.cpp
)
target_link_libraries(gfxcheck_support
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE CURL::libcurl LibArchive::LibArchive OpenMP::OpenMP_CXX OpenSSL::Crypto ICU::uc PkgConfig::re2
          PkgConfig::zstd SQLite::SQLite3 ZLIB::ZLIB msgpack ${GFXCHECK_SYSTEM_LIBRARIES}
)
# A gate spends most of its time in the JSON parser, whose calls for each character GCC would not inline.
set_source_files_properties(json_input.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
  "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3;--param=max-inline-insns-auto=200;--param=inline-unit-growth=300>"
)

if(NOT WIN32)
  gfxcheck_program(gfxcheck-relay ${GFXCHECK_HELPER_DIR} wrapper/relay_linux.cpp process_activity_linux.cpp)
  gfxcheck_expose_folder(gfxcheck-relay)
  target_link_options(gfxcheck-relay PRIVATE -static-libstdc++ -static-libgcc)
  target_link_libraries(gfxcheck-relay PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(gfxcheck_support gfxcheck-relay)
  set_source_files_properties(wrapper/wrapper_linux.cpp PROPERTIES COMPILE_DEFINITIONS
    "GFXCHECK_RELAY=\"${GFXCHECK_HELPER_DIR}/gfxcheck-relay\""
  )
endif()
