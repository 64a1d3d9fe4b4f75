#include "diagnosis/audit/policy.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "diagnosis/audit/package.hpp"
#include "support/config_value.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck::audit {
namespace {

using nlohmann::json;

constexpr std::array warnings_of_audits{"launch-bounds",       "library-path",    "missing-blas-kernels",
                                        "missing-code-object", "missing-library", "partial-target",
                                        "unoptimised",         "wave-size"};

struct Key {
  const char* expected;
  // False if the value is of the right type, and still wrong.
  std::function<bool(const json&)> read;
};

template <class T>
Key key_for(T& field, const char* expected) {
  return {expected, [&field](const json& value) {
            value.get_to(field);
            return true;
          }};
}

std::map<std::string, Key> keys_of(Policy& policy) {
  constexpr const char* names = "a list of strings";
  constexpr const char* flag = "true or false";
  return {{"format", {"1", [](const json& value) { return value == 1; }}},
          {"targets", key_for(policy.targets, names)},
          {"families", key_for(policy.families, "an object of lists of targets")},
          {"required_files", key_for(policy.required_files, names)},
          {"max_glibc",
           {"a version in quotes, such as \"2.28\"",
            [&](const json& value) {
              return (policy.max_glibc = Version::find_in(value.get<std::string>())).has_value();
            }}},
          {"forbid_build_paths", key_for(policy.forbid_build_paths, flag)},
          {"self_contained", key_for(policy.self_contained, flag)},
          {"system_libraries", key_for(policy.system_libraries, names)},
          {"fatal_warnings", key_for(policy.fatal_warnings, names)}};
}

// A key that is given twice would silently drop a rule.
json parse_strictly(const std::string& text, const std::string& name) {
  constexpr int deepest = 8;
  std::set<std::pair<int, std::string>> seen;
  const auto watch = [&](int depth, json::parse_event_t event, const json& value) {
    if (depth > deepest) {
      throw bad_input("{} is nested too deeply to be a policy. Check that it is the right file.", name);
    }
    if (event == json::parse_event_t::key && depth <= 2 && !seen.emplace(depth, value).second) {
      throw bad_input("{} has the key {} twice. Merge them.", name, value.dump());
    }
    return true;
  };
  try {
    return json::parse(without_trailing_commas(text), watch, true, /*ignore_comments=*/true);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw bad_input("{} is not JSON:{}. Correct it.", name, message.substr(message.find(']') + 1));
  }
}

bool is_build_path(const std::string& path, const Policy& policy) {
  static const RE2 own(R"(\$(?:ORIGIN|\{ORIGIN\})(?:/.*)?|(?:/usr)?/lib(?:64|/x86_64-linux-gnu)?/?)",
                       RE2::Latin1);
  return !RE2::FullMatch(path, own) && (policy.self_contained || !path.starts_with("/opt/rocm/"));
}

void judge_file(const File& file, const Policy& policy, Findings& findings) {
  if (policy.max_glibc && file.binary.glibc > policy.max_glibc) {
    findings.push_back({"glibc-too-new",
                        fmt::format("{} needs glibc {}, and the policy allows {}.", file.name,
                                    file.binary.glibc.value_or(Version()).text(), policy.max_glibc->text()),
                        "Build it on a system with that glibc."});
  }
  std::vector<std::string> paths = file.binary.run_paths;
  std::ranges::copy_if(file.binary.needed, std::back_inserter(paths),
                       [](const std::string& name) { return contains(name, "/"); });
  std::erase_if(paths, [&](const std::string& path) { return !is_build_path(path, policy); });
  if (policy.forbid_build_paths && !paths.empty()) {
    findings.push_back({"build-path",
                        fmt::format("{} looks for libraries in {}.", file.name, join(paths, ", ")),
                        "Build with -DCMAKE_INSTALL_RPATH='$ORIGIN' -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON."});
  }
}

}  // namespace

Policy Policy::load(const fs::path& path) {
  constexpr size_t largest = 1 << 20;
  return parse(read_text(path, largest), path.string());
}

Policy Policy::parse(const std::string& text, const std::string& name) {
  const json document = parse_strictly(text, name);
  if (!document.is_object()) {
    throw bad_input("{} is not a policy. Write a JSON object of rules.", name);
  }
  Policy policy;
  const std::map<std::string, Key> keys = keys_of(policy);
  for (const auto& item : document.items()) {
    const auto key = keys.find(item.key());
    if (key == keys.end()) {
      std::vector<std::string> known;
      std::ranges::transform(keys, std::back_inserter(known), [](const auto& each) { return each.first; });
      throw bad_input("{} has the unknown key \"{}\". The keys are {}. Use one of them.", name, item.key(),
                      join(known, ", "));
    }
    bool valid = false;
    try {
      valid = key->second.read(item.value());
    } catch (const json::type_error&) {
      valid = false;
    }
    if (!valid) {
      throw bad_input("\"{}\" in {} can't be {:.40}. Make it {}.", item.key(), name,
                      item.value().dump(-1, ' ', true), key->second.expected);
    }
  }
  for (const std::string& kind : policy.fatal_warnings) {
    if (std::ranges::count(warnings_of_audits, kind) == 0) {
      throw bad_input("{} makes \"{}\" fatal, which is no warning of an audit. They are {}. Use one of them.",
                      name, kind, fmt::join(warnings_of_audits, ", "));
    }
  }
  expand_targets(policy.targets, policy.families);
  std::set<std::string> family_names;
  for (const auto& [family, members] : policy.families) {
    if (!family_names.insert(lower_case(family)).second) {
      throw bad_input("{} has the family \"{}\" twice, in different letter case. Merge them.", name, family);
    }
    if (family.empty() || expand_targets({family}, policy.families).empty()) {
      throw bad_input("the family \"{}\" in {} is empty. Give it a name and members.", family, name);
    }
  }
  return policy;
}

Findings judge_release_rules(const Package& package, const Policy& policy) {
  Findings findings;
  for (const std::string& glob :
       package.form() == Package::Form::in_place ? std::vector<std::string>() : policy.required_files) {
    if (std::ranges::none_of(package.entries(), [&](const fs::path& entry) {
          std::error_code dangling;
          return matches_glob("*/" + glob, "/" + entry.generic_string()) &&
                 fs::exists(package.root() / entry, dangling);
        })) {
      findings.push_back(
          {"missing-file", fmt::format("The policy requires {}, which is not there.", glob), "Ship it."});
    }
  }
  for (const File& file : package.files()) {
    if (file.inside) {
      judge_file(file, policy, findings);
    }
  }
  return findings;
}

}  // namespace gfxcheck::audit
