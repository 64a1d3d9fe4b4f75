#include "engine/llama/user_flags.hpp"

#include <algorithm>
#include <charconv>

#include <re2/re2.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

void refuse_if_unsound(std::string_view name) {
  if (is_any(name, {"-m", "--model", "-mu", "--model-url", "-dr", "--docker-repo"}) ||
      name.starts_with("-hf") || name.starts_with("--hf-")) {
    throw bad_input("the engine flag {} picks a model. Give its file or its URL with gfxcheck's --model.",
                    name);
  }
  if (is_any(name, {"-dev", "--device"})) {
    throw bad_input("the engine flag {} picks a device. Give it as gfxcheck's --device, before the --.",
                    name);
  }
  if (starts_with_any(name, {"--attention", "--embedding", "--rerank"})) {
    throw bad_input(
        "the engine flag {} changes the right answer: with it, a model does not predict the next token. "
        "Leave it out.",
        name);
  }
}

// The cache type of ours that rounds at least as coarsely.
KvType covering_type(const std::string& name) {
  if (name == "f32" || name == "f16") {
    return KvType::f16;
  }
  return name == "bf16" || name == "q8_0" ? KvType::q8_0 : KvType::q4_0;
}

std::optional<int> positive(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number > 0 ? std::optional(number) : std::nullopt;
}

// The user's value replaces a default. It can't replace what the scenario is about.
template <class T>
bool overrule(T& setting, const T& usual, const std::optional<T>& users) {
  const bool compatible = !users || setting == usual || setting == *users;
  setting = users.value_or(setting);
  return compatible;
}

}  // namespace

std::string flag_name(const std::string& word) {
  return word.starts_with("--") ? replace_all(word, "_", "-") : word;
}

size_t count_values(const Words& flags, size_t index) {
  const auto values = std::span(flags).subspan(index + 1);
  // A negative number is a value.
  const auto is_flag = [](const std::string& word) { return RE2::PartialMatch(word, "^--?[A-Za-z]"); };
  return std::ranges::find_if(values, is_flag) - values.begin();
}

std::vector<fs::path> files_named_in(const Words& flags) {
  std::vector<fs::path> files;
  for (const std::string& word : flags) {
    std::error_code no_file;
    for (std::string item : fs::is_regular_file(word, no_file) ? Words{word} : split(word, ",")) {
      RE2::Replace(&item, R"(:[-+.\de]+$)", "");
      if (fs::is_regular_file(item, no_file)) {
        files.push_back(fs::absolute(item));
      }
    }
  }
  return files;
}

UserFlags::UserFlags(const std::vector<std::string>& flags) {
  for (size_t index = 0; index < flags.size(); ++index) {
    const std::string name = flag_name(flags[index]);
    refuse_if_unsound(name);
    read(name, index + 1 < flags.size() ? flags[index + 1] : "");
    if (is_any(name, {"--api-prefix", "--image-min-tokens", "--image-max-tokens"})) {
      // The first moves the routes at which we ask our server, and changes no result. The others would resize
      // the picture, whose golden is for its own size.
      ++index;
    } else if (is_any(name, {"-mm", "--mmproj"}) && index + 1 < flags.size()) {
      projector_ = flags[++index];
    } else if (starts_with_any(name, {"--lora", "--control-vector", "--rope-", "--yarn-", "--override-kv"})) {
      const size_t values = count_values(flags, index);
      std::ranges::copy(std::span(flags).subspan(index, 1 + values), std::back_inserter(adjustments_));
      index += values;
    } else if (name != "--no-warmup") {
      // The warm-up stays, since that is where the tap takes over.
      words_.push_back(flags[index]);
    }
  }
}

Words UserFlags::without_template() const {
  Words others;
  for (size_t index = 0; index < words_.size(); ++index) {
    if (starts_with_any(flag_name(words_[index]),
                        {"--jinja", "--no-jinja", "--chat-template", "-rea", "--reasoning"})) {
      index += count_values(words_, index);
    } else {
      others.push_back(words_[index]);
    }
  }
  return others;
}

std::optional<uint64_t> UserFlags::context_for(const Gguf& model) const {
  return wants_trained_context_ ? model.dimension("context_length") : context_;
}

void UserFlags::read(std::string_view name, const std::string& value) {
  if (is_any(name, {"-fa", "--flash-attn"})) {
    flash_attention_ = !is_any(value, {"off", "0", "false", "disabled"});
  } else if (is_any(name, {"-ctk", "--cache-type-k", "-ctv", "--cache-type-v"})) {
    kv_ = std::max(kv_.value_or(KvType::f16), covering_type(value));
    quantises_values_ |= name.ends_with('v') && covering_type(value) != KvType::f16;
  } else if (is_any(name, {"-kvu", "--kv-unified", "-no-kvu", "--no-kv-unified"})) {
    unified_cache_ = !contains(name, "-no-");
  } else if (is_any(name, {"-ub", "--ubatch-size"})) {
    micro_batch_ = positive(value);
  } else if (is_any(name, {"-np", "--parallel"})) {
    sequences_ = positive(value);
  } else if (is_any(name, {"-sm", "--split-mode"})) {
    const auto* named = std::ranges::find(placements, value, split_mode_of);
    split_ = named != placements.end() ? *named : Placement::one_device;
  } else if (is_any(name, {"-ngl", "--gpu-layers", "--n-gpu-layers"})) {
    // "all", "auto" and -1 put no limit on it.
    gpu_layers_ = value == "0" ? 0 : positive(value);
  } else if (is_any(name, {"-c", "--ctx-size"})) {
    context_ = positive(value);
    wants_trained_context_ = !context_;
  } else if (is_any(name, {"--chat-template", "--chat-template-file"})) {
    names_template_ = true;
  } else if (is_any(name, {"-ot", "--override-tensor", "-cmoe", "--cpu-moe", "-ncmoe", "--n-cpu-moe", "-nkvo",
                           "--no-kv-offload", "--no-mmproj-offload"})) {
    keeps_work_on_cpu_ = true;
  }
  set_limits_ |=
      is_any(name, {"-c", "--ctx-size", "-b", "--batch-size", "-np", "--parallel", "-ub", "--ubatch-size"});
}

std::optional<Settings> UserFlags::applied_to(Settings settings, int layers) const {
  const Settings usual;
  const bool needs_flash_attention =
      settings.kv != KvType::f16 || quantises_values_ || split_ == Placement::tensor_split;
  settings.flash_attention |= needs_flash_attention && !flash_attention_;
  const bool compatible = overrule(settings.flash_attention, usual.flash_attention, flash_attention_) &&
                          overrule(settings.unified_cache, usual.unified_cache, unified_cache_) &&
                          overrule(settings.kv, usual.kv, kv_) &&
                          overrule(settings.micro_batch, usual.micro_batch, micro_batch_) &&
                          !(settings.f32_cache && kv_) &&
                          settings.sequences <= sequences_.value_or(settings.sequences) &&
                          (!settings.splits() || settings.placement == split_.value_or(settings.placement));
  settings.sequences = sequences_.value_or(settings.sequences);
  // llama.cpp counts the output as one more layer.
  settings.cpu_may_help |= keeps_work_on_cpu_ || (gpu_layers_ && *gpu_layers_ <= layers);
  return compatible ? std::optional(settings) : std::nullopt;
}

bool UserFlags::leave_room_for(int length, const Settings& settings) const {
  return !context_ || *context_ / settings.sequences >= length;
}

}  // namespace gfxcheck::llama
