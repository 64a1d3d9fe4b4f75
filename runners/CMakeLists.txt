gfxcheck_layer(runners ON matrix SOURCES
  cell_folder.cpp
  cell_runner.cpp
  ctest.cpp
  follow_up.cpp
  github.cpp
  local.cpp
  night_events.cpp
  plan_json.cpp
  prune.cpp
  review.cpp
  slurm.cpp
)
target_link_libraries(gfxcheck_runners PRIVATE PkgConfig::re2)
