gfxcheck_layer(validation ON diagnosis SOURCES
  build_audit.cpp
  case_names.cpp
  case_plan.cpp
  case_queue.cpp
  case_runner.cpp
  check.cpp
  check_plan.cpp
  check_record.cpp
  check_setup.cpp
  checked_model.cpp
  device_choice.cpp
  engine_machine.cpp
  generation_check.cpp
  golden_source.cpp
  identity.cpp
  job_limits.cpp
  model_check.cpp
  model_examination.cpp
  operation_choice.cpp
  operation_coverage.cpp
  own_prompt.cpp
  pattern.cpp
  probes.cpp
  scenario_spec.cpp
  suite.cpp
  judges/company_judge.cpp
  judges/failure_judge.cpp
  judges/logit_judge.cpp
  judges/speed_judge.cpp
  judges/text_judge.cpp
  judges/work_judge.cpp
  speed/speed_runner.cpp
  speed/timed_session.cpp
  speed/workload.cpp
)
gfxcheck_embed(gfxcheck_validation story.txt)
gfxcheck_embed(gfxcheck_validation suites.json)
target_link_libraries(gfxcheck_validation PRIVATE fp16 PkgConfig::re2)
