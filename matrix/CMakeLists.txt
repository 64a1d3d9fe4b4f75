gfxcheck_layer(matrix ON causes SOURCES
  archives.cpp
  cell_identity.cpp
  cells.cpp
  gate.cpp
  history.cpp
  history_index.cpp
  inputs.cpp
  matrix.cpp
  matrix_file.cpp
  matrix_json.cpp
  retention.cpp
  run_store.cpp
)
target_link_libraries(gfxcheck_matrix PRIVATE PkgConfig::re2)
