#pragma once

#include "model/gguf.hpp"
#include "model/token.hpp"

// The fixed inputs. Streams with different indices differ from their start, and a longer stream
// begins with the shorter one.
namespace gfxcheck {

Tokens random_stream(const Gguf& model, uint64_t seed, int index, int length);

// English prose, so that a trained model works as it does in use. It is random tokens if we don't
// have the model's tokenizer.
Tokens prose_stream(const Gguf& model, int index, int length);

}  // namespace gfxcheck
