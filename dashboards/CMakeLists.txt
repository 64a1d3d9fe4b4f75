gfxcheck_layer(dashboards ON validation SOURCES
  terminal_audit.cpp
  terminal_doctor.cpp
  terminal_explanation.cpp
  terminal_lines.cpp
  terminal_progress.cpp
  terminal_speed.cpp
  terminal_summary.cpp
)
