#pragma once

#include "host/gfx_target.hpp"
#include "report/finding.hpp"
#include "support/files.hpp"
#include "support/version.hpp"

namespace gfxcheck::audit {

class Package;

// A project's release rules. docs/audit.md describes the file.
struct Policy {
  std::vector<std::string> targets;
  Families families;
  std::vector<std::string> required_files;
  std::optional<Version> max_glibc;
  bool forbid_build_paths = false;
  bool self_contained = false;
  std::vector<std::string> system_libraries;
  std::vector<std::string> fatal_warnings;

  static Policy load(const fs::path& path);
  static Policy parse(const std::string& text, const std::string& name);
};

// The rules about files, glibc and paths. The others change how the rest of an audit is judged.
Findings judge_release_rules(const Package& package, const Policy& policy);

}  // namespace gfxcheck::audit
