gfxcheck_layer(runners ON validation SOURCES
  bisect/bisection.cpp
  bisect/bisection_json.cpp
  bisect/commits.cpp
  bisect/lineup.cpp
  bisect/search.cpp
  bisect/stage.cpp
  bisect/state.cpp
  bisect/tester.cpp
)
target_link_libraries(gfxcheck_runners PRIVATE PkgConfig::re2)
