#pragma once

// What gfxcheck and the tap say to each other. Both ends come from one build, so it has no version.
//
//   conversation = greeting (request reply)*
//   greeting     = text
//   text         = length:i32 lines of tab-separated fields, of which the first names the line
//   request      = decode count:i32 Entry{count}        reply: status:i32 (f32{vocabulary} per wanted row)
//                | remove sequence:i32 first:i32 end:i32   reply: done:i32
//                | clear                                reply: done:i32
//                | tally                                reply: text
//
// The greeting comes at the first llama_decode, with the model and the context's limits. In a
// survey it comes at llama_backend_init, with devices and libraries, and the process then ends.

#include <cstdint>

namespace gfxcheck::tap {

inline constexpr const char* channel_variable = "GFXCHECK_TAP_CHANNEL";
inline constexpr const char* survey_variable = "GFXCHECK_TAP_SURVEY";

enum class Request : int32_t { decode, remove, clear, tally };

struct Entry {
  int32_t token;
  int32_t position;
  int32_t sequence;
  int32_t wants_logits;
};

// Besides llama_decode's own statuses.
inline constexpr int32_t no_logits = -1000;

}  // namespace gfxcheck::tap
