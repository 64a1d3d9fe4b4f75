gfxcheck_layer(support SOURCES
  archive.cpp
  child_process_posix.cpp
  decompress.cpp
  files.cpp
  http.cpp
  interrupt.cpp
  mapped_file.cpp
  message_pack.cpp
  parallel.cpp
  parent_channel_posix.cpp
  process_activity_linux.cpp
  sha256.cpp
  shared_library_linux.cpp
  system_linux.cpp
  text.cpp
  text_input.cpp
  version.cpp
  watched_process.cpp
)
target_link_libraries(gfxcheck_support
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::filesystem CURL::libcurl LibArchive::LibArchive OpenMP::OpenMP_CXX OpenSSL::Crypto
          Threads::Threads ICU::uc PkgConfig::re2 PkgConfig::zstd ZLIB::ZLIB msgpack ${CMAKE_DL_LIBS}
)
