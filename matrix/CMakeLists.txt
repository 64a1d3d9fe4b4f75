gfxcheck_layer(matrix ON causes SOURCES
  cell_identity.cpp
  cells.cpp
  gate.cpp
  history.cpp
  history_index.cpp
  inputs.cpp
  matrix_file.cpp
  matrix_json.cpp
  run_store.cpp
)
target_link_libraries(gfxcheck_matrix PRIVATE PkgConfig::re2)
