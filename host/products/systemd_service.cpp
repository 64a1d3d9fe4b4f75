// The rules are those of systemd.unit(5), systemd.syntax(7) and systemd.exec(5).

#include "host/products/systemd_service.hpp"

#include <re2/re2.h>

#include "host/machine.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// The unit's file, then its drop-ins in the order of their names. A file in /etc hides one of the same name.
std::vector<fs::path> unit_files(const fs::path& root, const std::string& unit) {
  std::map<std::string, fs::path> files;
  for (const char* folder : {"etc", "run", "usr/local/lib", "usr/lib", "lib"}) {
    const fs::path units = root / folder / "systemd/system";
    if (std::error_code unknown; fs::exists(units / unit, unknown)) {
      files.emplace("", units / unit);
    }
    for (const fs::path& drop_in : list_folder(units / (unit + ".d"))) {
      if (drop_in.extension() == ".conf") {
        files.emplace(drop_in.filename().string(), drop_in);
      }
    }
  }
  std::vector<fs::path> ordered;
  ordered.reserve(files.size());
  for (const auto& [name, file] : files) {
    ordered.push_back(file);
  }
  return ordered;
}

std::vector<std::pair<std::string, std::string>> assignments_in(const fs::path& file) {
  static const RE2 assignment(R"(\s*(\w+)\s*=\s*(.*?)\s*)");
  static const RE2 continuation(R"(\\(?:\r\n?|\n))");
  std::string text = read_fact(file).value_or("");
  RE2::GlobalReplace(&text, continuation, " ");
  std::vector<std::pair<std::string, std::string>> found;
  for (const std::string& line : split(text, "\r\n")) {
    if (std::string name, value; RE2::FullMatch(line, assignment, &name, &value)) {
      found.emplace_back(name, value);
    }
  }
  return found;
}

std::string without_quotes(std::string text) {
  static const RE2 quoted(R"re("([^"]*)"|'([^']*)')re");
  RE2::GlobalReplace(&text, quoted, R"(\1\2)");
  return text;
}

// The line holds words such as A=1 "B=2 3".
void add_variables(const std::string& line, Environment& environment) {
  static const RE2 word(R"re(((?:"[^"]*"|'[^']*'|\S)+))re");
  re2::StringPiece rest(line);
  for (std::string each; RE2::FindAndConsume(&rest, word, &each);) {
    if (std::string name, value; RE2::FullMatch(without_quotes(each), R"((\w+)=(.*))", &name, &value)) {
      environment[name] = value;
    }
  }
}

}  // namespace

Environment service_environment(const fs::path& root, const std::string& name) {
  Environment environment;
  Words variable_files;
  for (const fs::path& file : unit_files(root, name + ".service")) {
    // An empty value clears all that came before.
    for (const auto& [key, value] : assignments_in(file)) {
      if (key == "Environment" && value.empty()) {
        environment.clear();
      } else if (key == "Environment") {
        add_variables(value, environment);
      } else if (key == "EnvironmentFile" && value.empty()) {
        variable_files.clear();
      } else if (key == "EnvironmentFile") {
        variable_files.push_back(value.substr(value.starts_with('-') ? 1 : 0));
      }
    }
  }
  for (const std::string& pattern : variable_files) {
    const fs::path wanted = root / fs::path(pattern).relative_path();
    for (const fs::path& file : list_folder(wanted.parent_path())) {
      if (matches_glob(wanted.filename().string(), file.filename().string())) {
        for (const auto& [variable, value] : assignments_in(file)) {
          environment[variable] = without_quotes(value);
        }
      }
    }
  }
  return environment;
}

}  // namespace gfxcheck
