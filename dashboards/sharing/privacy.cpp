#include "dashboards/sharing/privacy.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <utility>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "support/text.hpp"

namespace gfxcheck {
namespace {

// The place of a text that is itself the name of a variable.
constexpr const char* variable_name_place = "variable's name";

// Calls `visit` with each string, and the keys that lead to it.
void for_each_text(Json& value, Words& keys, const std::function<void(std::string&, const Words&)>& visit) {
  if (value.is_string()) {
    return visit(value.get_ref<std::string&>(), keys);
  }
  for (size_t index = 0; value.is_array() && index < value.size(); ++index) {
    for_each_text(value[index], keys, visit);
  }
  if (value.is_object()) {
    Json renamed = Json::object();
    // Only these have keys that are data.
    const bool is_map =
        !keys.empty() && std::ranges::count(Words{"variables", "env", "logs", "setup"}, keys.back()) != 0;
    for (const auto& [key, member] : value.items()) {
      std::string name = key;
      if (is_map) {
        visit(name, {keys.back() == "logs" ? "" : variable_name_place});
      }
      keys.push_back(key);
      for_each_text(member, keys, visit);
      keys.pop_back();
      renamed[name] = std::move(member);
    }
    value = std::move(renamed);
  }
}

// Versions look like addresses, and device names like anything.
bool is_hardware_fact(const Words& keys) {
  static const RE2 names(
      "description|kernel|system|api_version|driver_version|runtime_version|amdgpu_version|version|pci_id");
  return RE2::FullMatch(keys.back(), names) || std::ranges::count(keys, "firmware") != 0;
}

// The report's own words, which are not the user's even if the user is called "max" or "pass".
bool is_own_word(const std::string& text, const Words& keys) {
  static const RE2 names(
      "command|verdict|faults|warnings|class|severity|status|reason|started|suite|gfx|gfxcheck_version|"
      "access|producer|phase|device_kind|proof|"
      "difference|code|effect|culprit|origin|cache|placement|op|.*sha256");
  static const RE2 word("[\\w:.-]{0,64}");
  static const RE2 digest("[0-9a-f]{40}|[0-9a-f]{64}");
  const auto is_under = [&](const char* key) { return std::ranges::count(keys, key) != 0; };
  if (is_under("variables") || is_under("env") || is_under("flags") || is_secret_name(keys.back())) {
    return false;
  }
  return (RE2::FullMatch(keys.back(), names) && RE2::FullMatch(text, word)) || RE2::FullMatch(text, digest);
}

struct Rule {
  Rule(std::string kind_, const std::string& pattern_, std::string rewrite_)
      : kind(std::move(kind_)), pattern(pattern_), rewrite(std::move(rewrite_)) {}

  std::string kind;
  RE2 pattern;
  std::string rewrite;
};

// The longest first, since one may hold another. A short name must be a whole word.
void add_literals(std::deque<Rule>& rules, const std::string& kind, const std::set<std::string>& words) {
  constexpr size_t shortest_inside_a_word = 6;
  Words by_length(words.begin(), words.end());
  std::ranges::sort(by_length, std::greater(), &std::string::size);
  for (const std::string& word : by_length) {
    if (word.size() >= shortest_inside_a_word) {
      rules.emplace_back(kind, "(?i)" + RE2::QuoteMeta(word), "<" + kind + ">");
    } else {
      rules.emplace_back(kind, R"((?i)(^|[^\pL<]))" + RE2::QuoteMeta(word) + R"(([^\pL]|$))",
                         R"(\1<)" + kind + R"(>\2)");
    }
  }
}

const std::deque<Rule>& rules_by_form() {
  static const std::deque<Rule> rules = [] {
    std::deque<Rule> made;
    const auto add = [&](const std::string& kind, const std::string& pattern) {
      made.emplace_back(kind, pattern, "<" + kind + ">");
    };
    add("secret",
        R"(\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[a-z]-|AKIA)[\w-]{16,}|\beyJ[\w-]{8,}\.[\w.-]{8,})");
    // A value in quotes goes whole, spaces and all. Logs say "token = 1", so most names count only as
    // NAME=VALUE.
    const std::string name_and_sign =
        R"(((?i:(?:passw(?:or)?d|passphrase)["']?\s*[=:]\s*|--passw(?:or)?d\s+|(?:^|[\s"'])[\w-]*[_-](?:pwd?|pass)\s*[=:]\s*)|)"
        R"(\b[A-Z\d_]*(?:TOKEN|SECRET|CREDENTIALS?|WEBHOOK|_KEY|_PAT|_AUTH)=))";
    for (const char* value :
         {R"((")(?:[^"<\n]|<secret>[^"\n])[^"\n]*)", R"((')(?:[^'<\n]|<secret>[^'\n])[^'\n]*)",
          R"(()(?:[^\s"'<]|<secret>[^\s"'])[^\s"']*)"}) {
      made.emplace_back("secret", name_and_sign + value, R"(\1\2<secret>)");
    }
    made.emplace_back("secret", R"((?i)(\b(?:authorization|cookie)["']?\s*[=:]\s*["']?)[^\s"'<][^"'\n]*)",
                      R"(\1<secret>)");
    add("id", R"((?i)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|GPU-[0-9a-f]{16})\b)");
    made.emplace_back(
        "id",
        R"((?i)((?:serial(?:[ _-]?(?:number|no\.?))?|unique[ _]?id|[gul]uid)["']?\s*[=:]\s*["']?)[\w-]+)",
        R"(\1<id>)");
    add("address", R"([\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,})");
    add("address",
        R"((?i)\b(?:[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}|(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){1,6}(?::[0-9a-f]{1,4}){1,6})\b)");
    made.emplace_back("address", R"((^|[^\w.])\d{1,3}(?:\.\d{1,3}){3}(\.?(?:[^\w.]|$)))", R"(\1<address>\2)");
    add("host",
        R"((?i)\b[\w-]+(?:\.[\w-]+)*\.(?:local|lan|internal|corp|intranet|localdomain|home\.arpa|ts\.net)\b)");
    return made;
  }();
  return rules;
}

// Replaces the second group of each match. The first is what must come before it.
template <class Rewrite>
size_t rewrite_each(std::string& text, const RE2& pattern, Rewrite rewrite) {
  std::string result;
  size_t changes = 0;
  size_t done = 0;
  for (std::array<re2::StringPiece, 3> groups;
       pattern.Match(text, done, text.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
    const std::string found(groups[2]);
    const auto start = static_cast<size_t>(groups[2].data() - text.data());
    const std::string replacement = rewrite(found);
    changes += replacement != found ? 1 : 0;
    result += text.substr(done, start - done) + replacement;
    done = start + found.size();
  }
  text = result + text.substr(done);
  return changes;
}

std::string last_part_of(const std::string& path) {
  return path.substr(path.find_last_of("/\\"));
}

// A file's name tells much and little that is private. The way to it is the reverse.
void shorten_places(std::string& text, Removals& removed) {
  static const RE2 url(R"(()(\b[a-zA-Z][\w+]*://[^\s"']+))");
  static const RE2 known_site(public_site + ".*");
  static const RE2 query(R"(\?[^#]*)");
  removed["url"] += rewrite_each(text, url, [](std::string found) {
    RE2::GlobalReplace(&found, query, "");
    return RE2::FullMatch(found, known_site)
               ? found
               : "<url>" + (std::ranges::count(found, '/') > 2 ? last_part_of(found) : "");
  });
  // A folder's name may be a few words, if none of them has a dot.
  static const std::string word = R"([^\\/\s"':;,()\[\]]+)";
  static const RE2 path(
      R"((^|[\s"'=(\[,;:`])((?:<path>|~|\.\.?|[A-Za-z]:|\\)?(?:[\\/]+(?:[\pL\d_-]+(?: [\pL\d_-]+){1,3}|)" +
      word + R"())+[\\/]+)" + word + ")");
  static const RE2 kept("(?:" + system_folder + "|//).*");
  removed["path"] += rewrite_each(text, path, [](const std::string& found) {
    return RE2::FullMatch(found, kept) ? found : "<path>" + last_part_of(found);
  });
}

void drop_long_keys(std::string& text, Removals& removed) {
  static const RE2 run(R"(()((?:sha256[=:-]|commit )?[A-Za-z0-9]{32,}))");
  static const RE2 is_key(R"([A-Za-z0-9]*(?:\d[A-Za-z]|[A-Za-z]\d)[A-Za-z0-9]*)");
  removed["secret"] += rewrite_each(text, run, [](const std::string& found) {
    return RE2::FullMatch(found, is_key) ? secret_placeholder : found;
  });
}

void apply(const std::deque<Rule>& rules, std::string& text, Removals& removed) {
  for (const Rule& rule : rules) {
    // Neighbours that share a separator take a second pass.
    const int first = RE2::GlobalReplace(&text, rule.pattern, rule.rewrite);
    removed[rule.kind] += first == 0 ? 0 : first + RE2::GlobalReplace(&text, rule.pattern, rule.rewrite);
  }
}

// A host may be called "proxy", and HTTPS_PROXY is still only the name of a variable.
void apply_outside_variable_names(const std::deque<Rule>& rules, std::string& text, Removals& removed) {
  static const RE2 variable_name(R"(\b[A-Za-z]+(?:_[A-Za-z\d]+)+=)");
  std::string result;
  size_t done = 0;
  const auto add_up_to = [&](size_t end) {
    std::string part = text.substr(done, end - done);
    apply(rules, part, removed);
    result += part;
  };
  for (re2::StringPiece name; variable_name.Match(text, done, text.size(), RE2::UNANCHORED, &name, 1);) {
    const auto start = static_cast<size_t>(name.data() - text.data());
    add_up_to(start);
    result.append(name.data(), name.size());
    done = start + name.size();
  }
  add_up_to(text.size());
  text = result;
}

void scrub_once(Json& report, PrivateWords known, Removals& removed) {
  Words keys;
  known.learn_from_flags(report.value("/engine/flags"_json_pointer, Words()));
  known.learn_from_flags(report.value("/runtime/wrapper"_json_pointer, Words()));
  for_each_text(report, keys,
                [&](const std::string& text, const Words& place) { known.learn(text, place.back()); });
  known.drop_common_words();
  std::deque<Rule> first;
  add_literals(first, "secret", known.secrets);
  add_literals(first, "path", known.folders);
  std::deque<Rule> hosts;
  add_literals(hosts, "host", known.hosts);
  std::deque<Rule> users;
  add_literals(users, "user", known.users);
  for_each_text(report, keys, [&](std::string& text, const Words& place) {
    if (is_own_word(text, place)) {
      return;
    }
    apply(first, text, removed);
    if (!is_hardware_fact(place)) {
      shorten_places(text, removed);
      apply(rules_by_form(), text, removed);
      drop_long_keys(text, removed);
    }
    if (place.back() != variable_name_place) {
      apply_outside_variable_names(hosts, text, removed);
    }
    apply(users, text, removed);
  });
}

}  // namespace

Removals scrub(Json& report, PrivateWords known) {
  constexpr int most_rounds = 8;
  Removals removed;
  // Taking one thing out can bring another into view.
  for (int round = 0; round < most_rounds; ++round) {
    const Json before = report;
    scrub_once(report, std::exchange(known, {}), removed);
    if (report == before) {
      break;
    }
  }
  std::erase_if(removed, [](const auto& count) { return count.second == 0; });
  return removed;
}

}  // namespace gfxcheck
