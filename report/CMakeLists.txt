gfxcheck_layer(report ON golden SOURCES
  assessment.cpp
  audit_json.cpp
  audit_result.cpp
  bisection_record.cpp
  case_json.cpp
  case_result.cpp
  cell_policy.cpp
  cell_record.cpp
  comparison.cpp
  expectation.cpp
  finding.cpp
  first_release.cpp
  host_json.cpp
  json_fields.cpp
  json_output.cpp
  location_record.cpp
  policy.cpp
  report.cpp
  report_folder.cpp
  report_json.cpp
  report_set.cpp
  run_summary.cpp
  speed.cpp
  weak_evidence.cpp
)
set_source_files_properties(json_output.cpp PROPERTIES COMPILE_DEFINITIONS GFXCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(gfxcheck_report PRIVATE Boost::headers PkgConfig::re2)
