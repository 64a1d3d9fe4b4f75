#include "engine/pasted_command.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <re2/re2.h>

#include "engine/engine.hpp"
#include "engine/llama/user_flags.hpp"

namespace gfxcheck {
namespace {

struct DroppedKind {
  const char* names;
  const char* reason;
};

constexpr std::array dropped_kinds{
    DroppedKind{
        "-a|-to|-sps|-cram|-ag|--(?:no-)?(?:host|port|reuse-port|path|alias|tags|api-.*|ssl-.*|cors-.*|"
        "(?:web)?ui(?:-.*)?|tools.*|mcp-.*|agent|timeout|threads-http|sse-.*|metrics|props|slots|slot-.*|"
        "media-path|models-.*|sleep-idle-seconds|cache-(?:ram|reuse|prompt|idle-slots)|offline)",
        "only a server's clients need them"},
    DroppedKind{"-v|-lv|--(?:no-)?(?:log-.*|verbose(?:-prompt)?|verbosity)",
                "gfxcheck keeps the engine's log"},
    DroppedKind{
        "-s|-l|-j|-jf|-n|-bs|--(?:seed|samplers|sampler-seq|sampling-seq|temp|temperature|top-.*|min-p|"
        "xtc-.*|typical(?:-p)?|repeat-.*|presence-penalty|frequency-penalty|dry-.*|adaptive-.*|"
        "dynatemp-.*|mirostat.*|logit-bias|grammar.*|json-schema.*|ignore-eos|backend-sampling|"
        "(?:n-)?predict)",
        "the check always takes the likeliest token"},
    DroppedKind{
        "-i|-if|-co|-st|-mli|-r|-sys|-sysf|-(?:no-)?cnv|--(?:no-)?(?:interactive.*|conversation|color|"
        "single-turn|multiline-input|simple-io|display-prompt|show-timings|reverse-prompt|in-prefix.*|"
        "in-suffix|system-prompt.*|prompt-cache.*)",
        "the check has one turn, with no system prompt of yours"},
    DroppedKind{"-md|-ngld|-devd|-cd|-ctkd|-ctvd|-hfd|-hfrd|--(?:no-)?spec-.*|--draft.*|--.*-draft",
                "the check uses no draft model. The suite standard has the batches that drafting makes"}};

class PastedReader {
public:
  explicit PastedReader(Words words) : words_(std::move(words)) {}

  PastedCommand read() && {
    read_start();
    for (; next_ < words_.size(); ++next_) {
      const std::string name = llama::flag_name(words_[next_]);
      if (!take(name) && !drop(name)) {
        command_.flags.push_back(words_[next_]);
      }
    }
    for (const auto& [kind, names] : dropped_) {
      command_.notes.push_back(fmt::format("Left out {}: {}.", join(names, ", "), kind->reason));
    }
    return std::move(command_);
  }

private:
  bool is_at(const char* pattern) const {
    return next_ < words_.size() && RE2::FullMatch(words_[next_], pattern);
  }

  void read_start() {
    next_ += is_at("env") ? 1 : 0;
    while (is_at(R"([A-Za-z_]\w*=.*)")) {
      command_.variables.push_back(words_[next_++]);
    }
    if (is_at("[^-].*")) {
      command_.program = words_[next_++];
      // The single program `llama` takes a command.
      next_ += is_at("serve|server|cli|completion") ? 1 : 0;
    }
  }

  // Takes a flag that gfxcheck has its own option for.
  bool take(const std::string& name) {
    if (next_ + 1 == words_.size()) {
      return false;
    }
    const std::string& value = words_[next_ + 1];
    if (RE2::FullMatch(name, "-m|--model|-mu|--model-url")) {
      command_.models.push_back(value);
    } else if (name == "-dev" || name == "--device") {
      command_.devices = value == "none" ? Words{std::string(cpu_device)} : split(value, ",");
    } else if (name == "-p" || name == "--prompt") {
      command_.prompt = value;
    } else if (name == "-f" || name == "--file") {
      command_.prompt_file = value;
    } else {
      return false;
    }
    ++next_;
    return true;
  }

  bool drop(const std::string& name) {
    const auto* kind = std::ranges::find_if(
        dropped_kinds, [&](const DroppedKind& each) { return RE2::FullMatch(name, each.names); });
    // That one is about memory, and only looks like --host.
    if (kind == dropped_kinds.end() || name == "--no-host") {
      return false;
    }
    dropped_[kind].push_back(name);
    next_ += llama::count_values(words_, next_);
    return true;
  }

  Words words_;
  size_t next_ = 0;
  PastedCommand command_;
  std::map<const DroppedKind*, Words> dropped_;
};

}  // namespace

PastedCommand read_pasted_command(const Words& words) {
  return PastedReader(words).read();
}

}  // namespace gfxcheck
