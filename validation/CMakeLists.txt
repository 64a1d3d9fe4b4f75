gfxcheck_layer(validation ON golden SOURCES
  build_audit.cpp
  case_plan.cpp
  case_runner.cpp
  check.cpp
  device_choice.cpp
  doctor.cpp
  doctor_json.cpp
  finding.cpp
  golden_source.cpp
  json_output.cpp
  pattern.cpp
  probes.cpp
  report.cpp
  report_folder.cpp
  report_json.cpp
  script.cpp
  subject.cpp
  suite.cpp
  audit/audit.cpp
  audit/audit_json.cpp
  audit/bundle.cpp
  audit/coverage.cpp
  audit/elf.cpp
  audit/kernel_warnings.cpp
  audit/kpack.cpp
  audit/libraries.cpp
  audit/package.cpp
  audit/pe.cpp
  audit/policy.cpp
  judges/failure_judge.cpp
  judges/logit_judge.cpp
  judges/loops.cpp
  judges/speed_judge.cpp
  judges/text_judge.cpp
  judges/work_judge.cpp
  logs/gpu_mentions.cpp
  logs/log_reader.cpp
  logs/quoted_output.cpp
  logs/signatures.cpp
  speed/speed.cpp
  speed/speed_runner.cpp
  speed/timed_session.cpp
  speed/workload.cpp
)
gfxcheck_embed(gfxcheck_validation suites.json audit/system_libraries.json logs/signatures.json)
set_source_files_properties(json_output.cpp PROPERTIES COMPILE_DEFINITIONS GFXCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(gfxcheck_validation PRIVATE Boost::headers fp16 PkgConfig::re2)
