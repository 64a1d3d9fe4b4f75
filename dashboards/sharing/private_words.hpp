#pragma once

#include <set>
#include <string>
#include <vector>

namespace gfxcheck {

inline const std::string secret_placeholder = "<secret>";

// The names of flags and variables that hold secrets. Not "tokens" or "tokenizer", which engines speak of all
// the time.
inline const std::string secret_name =
    R"((?:[\w-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|webhook|api[_-]?key|[_-]key|[_-]pass|[_-]pwd?|[_-]pat|[_-]auth)|-hft))";

// Patterns for the start of a path, and of a URL, that is the same for everyone.
inline const std::string system_folder =
    R"((?i:/(?:usr|lib|lib32|lib64|bin|sbin|etc|dev|sys|proc|opt/(?:rocm|amdgpu)[\w.-]*|v1|api)|[a-z]:[\\/]+(?:windows|program files[\\/]+amd))(?:[\\/]|$))";
inline const std::string public_site = R"(https://(?:github\.com|huggingface\.co|(?:[\w-]+\.)*amd\.com)/)";

// What is private though it has no telling form.
struct PrivateWords {
  std::set<std::string> users;
  std::set<std::string> hosts;
  std::set<std::string> folders;
  std::set<std::string> secrets;

  static PrivateWords of_this_machine();

  // From where a word stands, as a name does after /home/. `key` is what the text is the value of.
  void learn(const std::string& text, const std::string& key);
  void learn_from_flags(const std::vector<std::string>& flags);
  void drop_common_words();
};

bool is_secret_name(const std::string& name);

// A command, without the values of flags and variables that are named like secrets.
std::vector<std::string> without_secrets(std::vector<std::string> words);

}  // namespace gfxcheck
