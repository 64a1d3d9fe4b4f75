if(WIN32)
  set(serve serve_windows.cpp)
else()
  set(serve serve_posix.cpp)
endif()
set_source_files_properties(${serve} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

gfxcheck_layer(cli ON dashboards SOURCES
  audit.cpp
  bisect.cpp
  check.cpp
  command_line.cpp
  compare.cpp
  completion.cpp
  dashboard.cpp
  doctor.cpp
  double_click.cpp
  explain.cpp
  gate.cpp
  generate.cpp
  golden.cpp
  locate.cpp
  manual.cpp
  matrix_arguments.cpp
  matrix_history.cpp
  matrix_plan.cpp
  matrix_prune.cpp
  matrix_run.cpp
  personal_request.cpp
  posting.cpp
  program.cpp
  runtime.cpp
  ${serve}
  submit.cpp
)
target_link_libraries(gfxcheck_cli PRIVATE CLI11::CLI11)
gfxcheck_embed(gfxcheck_cli manual.roff)

gfxcheck_program(gfxcheck ${GFXCHECK_PROGRAM_DIR} main.cpp)
target_link_libraries(gfxcheck PRIVATE gfxcheck_cli)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT gfxcheck.1 COMMAND gfxcheck manual-page > gfxcheck.1 DEPENDS gfxcheck)
  add_custom_target(gfxcheck_manual ALL DEPENDS gfxcheck.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gfxcheck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  set(share ${CMAKE_INSTALL_DATADIR})
  install(FILES completions/gfxcheck.bash DESTINATION ${share}/bash-completion/completions RENAME gfxcheck)
  install(FILES completions/gfxcheck.zsh DESTINATION ${share}/zsh/vendor-completions RENAME _gfxcheck)
  install(FILES completions/gfxcheck.fish DESTINATION ${share}/fish/vendor_completions.d)
endif()
