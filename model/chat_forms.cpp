#include "model/chat_forms.hpp"

#include <array>

#include "support/text.hpp"

namespace gfxcheck {
namespace {

constexpr std::string_view template_key = "tokenizer.chat_template";

struct ChatForm {
  // Only this family's templates have it, among those that come later in the list.
  std::string_view mark;
  std::string_view before;
  std::string_view after;
};

constexpr std::array chat_forms{
    ChatForm{"<|im_sep|>", "<|im_start|>user<|im_sep|>", "<|im_end|><|im_start|>assistant<|im_sep|>"},
    ChatForm{"<|im_start|>", "<|im_start|>user\n", "<|im_end|>\n<|im_start|>assistant\n"},
    ChatForm{"<|start_header_id|>", "<|start_header_id|>user<|end_header_id|>\n\n",
             "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n"},
    ChatForm{"<start_of_turn>", "<start_of_turn>user\n", "<end_of_turn>\n<start_of_turn>model\n"},
    ChatForm{"<|channel|>", "<|start|>user<|message|>",
             "<|end|><|start|>assistant<|channel|>final<|message|>"},
    ChatForm{"[gMASK]<sop>", "[gMASK]<sop><|user|>\n", "<|assistant|>\n"},
    ChatForm{"<｜Assistant｜>", "<｜User｜>", "<｜Assistant｜>"},
    ChatForm{"[INST]", "[INST] ", " [/INST]"}};

}  // namespace

bool has_chat_template(const Metadata& metadata) {
  return !metadata.text(template_key).value_or("").empty();
}

std::optional<std::string> in_usual_chat_form(const Metadata& metadata, std::string_view users_turn) {
  for (const ChatForm& form : chat_forms) {
    if (contains(metadata.text(template_key).value_or(""), form.mark)) {
      return fmt::format("{}{}{}", form.before, users_turn, form.after);
    }
  }
  return std::nullopt;
}

}  // namespace gfxcheck
