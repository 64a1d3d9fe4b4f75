#include "dashboards/sharing/private_words.hpp"

#include <re2/re2.h>

#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

// Words that a report can't do without, and that say nothing of a person who is called so.
bool is_common(const std::string& name) {
  static const RE2 common(
      "(?i)root|users?|host|localhost|admin|administrator|public|default|runner|ubuntu|debian|fedora|"
      "archlinux|nixos|linux|windows|amd|radeon|"
      "rocm|vulkan|mesa|llama|ollama|gfx\\w*|gpu|cpu|path|secret|url|address|id|engine|models?|server|test|"
      "build|ai|llm|ci|dev|[\\d.]*|.");
  return contains(name, "<") || RE2::FullMatch(name, common);
}

void collect(const std::string& text, const RE2& pattern, std::set<std::string>& found) {
  re2::StringPiece rest(text);
  for (std::string word; RE2::FindAndConsume(&rest, pattern, &word);) {
    found.insert(word);
  }
}

}  // namespace

bool is_secret_name(const std::string& name) {
  static const RE2 form("(?i)" + secret_name);
  return RE2::FullMatch(name, form);
}

Words without_secrets(Words words) {
  for (size_t index = 0; index < words.size(); ++index) {
    const size_t equals = words[index].find('=');
    if (!is_secret_name(words[index].substr(0, equals))) {
      continue;
    }
    if (equals != std::string::npos) {
      words[index] = words[index].substr(0, equals + 1) + secret_placeholder;
    } else if (words[index].starts_with('-') && index + 1 < words.size()) {
      words[index + 1] = secret_placeholder;
    }
  }
  return words;
}

PrivateWords PrivateWords::of_this_machine() {
  constexpr size_t shortest_secret = 8;
  const Words users = user_names();
  const Words hosts = machine_names();
  PrivateWords known{{users.begin(), users.end()}, {hosts.begin(), hosts.end()}};
  if (const auto home = home_folder(); home && home->has_relative_path()) {
    known.folders.insert(home->string());
    known.users.insert(home->filename().string());
  }
  for (const auto& [name, value] : current_environment()) {
    if (is_secret_name(name) && value.size() >= shortest_secret) {
      known.secrets.insert(value);
    }
  }
  return known;
}

void PrivateWords::learn(const std::string& text, const std::string& key) {
  static const RE2 in_home(R"((?i)[\\/](?:home|users|media)[\\/]+([^\\/\s:"'<>]+))");
  static const RE2 in_windows_home(R"((?i):[\\/]+users[\\/]+([^\\/\n:"<>]{1,40})[\\/])");
  // Prompts such as name@host:~$, [name@host dir]$, name@host ~ % and Kali's (name㉿host).
  static const RE2 prompt(
      R"(([\w.-]+)(?:@|㉿)([\w.-]+)(?::[~/]| [^\]\n]{1,80}\][$#%]| [~/]\S* ?[$#%>]|\)-\[))");
  static const RE2 user_variable(R"(\b(?:USER|USERNAME|LOGNAME|SUDO_USER)["']?\s*[=:]\s*["']?([\pL\d_.-]+))");
  static const RE2 host_variable(R"(\b(?:HOST|HOSTNAME|COMPUTERNAME|SLURMD_NODENAME)=["']?([\w.-]+))");
  // A line of syslog or the journal: the time, the machine, and then the program with a colon.
  static const RE2 host_in_journal(
      R"((?m)^(?:\pL{3,4}\.? +\d{1,2} \d\d:\d\d:\d\d(?:\.\d+)?|\d{4}-\d\d-\d\dT[\d:.,]+(?:Z|[+-]\d\d:?\d\d)|\[ *\d+\.\d+\]) ([a-zA-Z][\w.-]*) (?:kernel|[\w.()-]+\[\d+\]): )");
  static const RE2 named_host(
      R"((?i)(?:\w://(?:[^\s/@]*@)?|[\w.-]@|(?:^|[\s"'])\\\\|\bhost(?:name)?["']?\s*[=:]\s*["']?)([a-z][a-z\d.-]*[a-z\d])(?:[:/\\,"'\n]|$))");
  static const RE2 host_in_flag(R"((?:--host|--rpc|\bhostname:)[\s=]+([a-zA-Z][\w.-]*\w))");
  static const RE2 given_secret("(?i)" + secret_name + R"(["']?\s*[=:]\s*["']?([\w+/.~=-]{8,}))");
  static const RE2 secret_in_flag(R"((?i)(?:^|\s)(?:--?)" + secret_name +
                                  R"(|-hft|bearer)\s+["']?([^\s"'<]{4,}))");
  static const RE2 whole_path(R"(((?:/|[A-Za-z]:[\\/]|\.\.?[\\/]|~/)[^\n:;<]*)[\\/][^\\/\n]*)");
  static const RE2 system(system_folder);
  static const RE2 site(public_site);
  collect(text, in_home, users);
  collect(text, in_windows_home, users);
  re2::StringPiece rest(text);
  for (std::string user, host; RE2::FindAndConsume(&rest, prompt, &user, &host);) {
    users.insert(user);
    hosts.insert(host);
  }
  collect(text, user_variable, users);
  collect(text, host_variable, hosts);
  collect(text, host_in_journal, hosts);
  std::string elsewhere = text;
  RE2::GlobalReplace(&elsewhere, site, "");
  collect(elsewhere, named_host, hosts);
  collect(elsewhere, host_in_flag, hosts);
  collect(text, given_secret, secrets);
  collect(text, secret_in_flag, secrets);
  if (is_secret_name(key)) {
    secrets.insert(text);
  }
  if (RE2::FullMatch(key, "USER|USERNAME|LOGNAME|SUDO_USER")) {
    users.insert(text);
  }
  // In a log, nothing else would tell where a path with spaces ends.
  std::string folder;
  if (RE2::FullMatch(text, whole_path, &folder) &&
      !system.Match(folder, 0, folder.size(), RE2::ANCHOR_START, nullptr, 0) && contains(folder, " ")) {
    folders.insert(folder);
  }
}

void PrivateWords::learn_from_flags(const Words& flags) {
  const Words masked = without_secrets(flags);
  for (size_t index = 0; index < flags.size(); ++index) {
    if (flags[index] != masked[index]) {
      secrets.insert(flags[index].substr(masked[index].size() - secret_placeholder.size()));
    }
  }
  learn(join(flags, " "), "");
}

void PrivateWords::drop_common_words() {
  for (const std::string& host : std::set(hosts)) {
    hosts.insert(host.substr(0, host.find('.')));
  }
  users.erase("");
  std::erase_if(users, is_common);
  std::erase_if(hosts, is_common);
  std::erase_if(secrets, [](const std::string& secret) { return contains(secret_placeholder, secret); });
}

}  // namespace gfxcheck
