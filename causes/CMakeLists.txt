gfxcheck_layer(causes ON validation SOURCES
  fault_pin.cpp
  bisect/bisection.cpp
  bisect/commits.cpp
  bisect/search.cpp
  bisect/search_range.cpp
  bisect/stage.cpp
  bisect/state.cpp
  bisect/tester.cpp
  locate/culprit.cpp
  locate/earlier_check.cpp
  locate/experiments.cpp
  locate/locate.cpp
  locate/reproduction.cpp
  locate/reproduction_script.cpp
  locate/shrink.cpp
  locate/switches.cpp
  locate/trace.cpp
  locate/trace_judge.cpp
  locate/trial_runner.cpp
)
target_link_libraries(gfxcheck_causes PRIVATE Boost::headers PkgConfig::re2)
