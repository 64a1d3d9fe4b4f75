#pragma once

#include "model/metadata.hpp"

namespace gfxcheck {

bool has_chat_template(const Metadata& metadata);

// The user's turn and the start of the reply, in the usual form of the family that the model's chat template
// belongs to. It is for when no llama.cpp is there to run the template itself. Nothing for an unknown family.
std::optional<std::string> in_usual_chat_form(const Metadata& metadata, std::string_view users_turn);

}  // namespace gfxcheck
