gfxcheck_layer(validation ON diagnosis SOURCES
  build_audit.cpp
  case_names.cpp
  case_plan.cpp
  case_runner.cpp
  check.cpp
  check_plan.cpp
  check_setup.cpp
  checked_model.cpp
  device_choice.cpp
  engine_machine.cpp
  golden_source.cpp
  identity.cpp
  operation_coverage.cpp
  pattern.cpp
  probes.cpp
  scenario_spec.cpp
  suite.cpp
  judges/failure_judge.cpp
  judges/logit_judge.cpp
  judges/speed_judge.cpp
  judges/text_judge.cpp
  judges/work_judge.cpp
  speed/speed_runner.cpp
  speed/timed_session.cpp
  speed/workload.cpp
)
gfxcheck_embed(gfxcheck_validation suites.json)
target_link_libraries(gfxcheck_validation PRIVATE fp16 PkgConfig::re2)
