#pragma once

#include <string>
#include <vector>

#include "engine/scenario.hpp"
#include "model/gguf.hpp"

namespace gfxcheck::llama {

// llama.cpp takes underscores for dashes in long names.
std::string flag_name(const std::string& word);
// How many words after flags[index] are its values.
size_t count_values(const std::vector<std::string>& flags, size_t index);
// The files among the values, which may be lists such as A.gguf:0.5,B.gguf:1.
std::vector<fs::path> files_named_in(const std::vector<std::string>& flags);

// The user's own llama.cpp flags. They go to every run, after ours, so they win. We read back
// those that change what a scenario means, or how much rounding is legitimate.
class UserFlags {
public:
  // Refuses the flags that would make the golden describe another model or device.
  explicit UserFlags(const std::vector<std::string>& flags = {});

  const std::vector<std::string>& words() const { return words_; }
  // For llama.cpp's tools that don't chat.
  std::vector<std::string> without_template() const;
  // Those that change the right answer, such as --lora FILE. They are not among the words, since they are
  // for the user's models alone.
  const std::vector<std::string>& adjustments() const { return adjustments_; }

  // The settings that would hold for a model with this many layers. Nothing if the flags forbid what the
  // settings ask for.
  std::optional<Settings> applied_to(Settings settings, int layers) const;
  // Whether the context that they choose has `length` positions for each sequence.
  bool leave_room_for(int length, const Settings& settings) const;
  // The positions that they ask for, in all sequences together.
  std::optional<uint64_t> context_for(const Gguf& model) const;

  bool name_template() const { return names_template_; }
  // Whether they choose the context or batch size.
  bool set_limits() const { return set_limits_; }
  bool set_cache_type() const { return kv_.has_value(); }
  bool set_micro_batch() const { return micro_batch_.has_value(); }
  // The file after --mmproj, or empty. It is not among the words, since only one model can take it.
  const std::string& projector() const { return projector_; }

private:
  void read(std::string_view name, const std::string& value);

  std::vector<std::string> words_;
  std::vector<std::string> adjustments_;
  std::string projector_;
  std::optional<bool> flash_attention_;
  std::optional<bool> unified_cache_;
  std::optional<KvType> kv_;
  std::optional<int> micro_batch_;
  std::optional<int> sequences_;
  std::optional<int> context_;
  std::optional<int> gpu_layers_;
  std::optional<Placement> split_;
  bool quantises_values_ = false;
  bool keeps_work_on_cpu_ = false;
  bool set_limits_ = false;
  bool wants_trained_context_ = false;
  bool names_template_ = false;
};

}  // namespace gfxcheck::llama
