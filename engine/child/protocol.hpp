#pragma once

// What gfxcheck says to an engine in a child process: the tap inside llama.cpp, or the built-in
// engine's worker. Both ends come from one build, so it has no version.
//
//   conversation = greeting (request reply)*
//   greeting     = text
//   text         = length:i32 lines of tab-separated fields, of which the first names the line
//   request      = decode count:i32 BatchToken{count}           reply: status:i32 (f32{vocabulary} per wanted
//   row)
//                | remove sequence:i32 first:i32 end:i32   reply: done:i32
//                | clear                                   reply: done:i32
//                | save sequence:i32 is_checkpoint:i32     reply: done:i32
//                | restore sequence:i32 position:i32       reply: done:i32
//                | picture sequence:i32 side:i32 rgb:u8{3 * side * side}   reply: status:i32 positions:i32
//                | tally                                    reply: text
//                | probe which:i32 count:i32 u32{count}    reply: lanes:i32 u32{count}
//                | bandwidth                               reply: bytes_per_second:f64
//
// A tally has the lines "work DEVICE OPERATION COUNT TYPES", "layer-weights DEVICE COUNT" for the
// multiplications by a layer's weights, and "memory BYTES". It covers the time since the last tally.
//
// The greeting tells the model and its limits. In a survey it tells the devices and libraries, and
// the process then ends. The tap is never sent the last two requests, and the worker never save, restore or
// picture. A picture starts at position 1.

#include <cstdint>

namespace gfxcheck::child {

inline constexpr const char* channel_variable = "GFXCHECK_TAP_CHANNEL";
// On Windows, the path of llama-server-impl.dll.
inline constexpr const char* server_library_variable = "GFXCHECK_TAP_SERVER";
inline constexpr const char* survey_variable = "GFXCHECK_TAP_SURVEY";
// Ids of weight formats, between spaces. The survey then has a line "no-kernels DEVICE ID matrix" or
// "no-kernels DEVICE ID experts" for each that a device can't multiply by.
inline constexpr const char* formats_variable = "GFXCHECK_TAP_FORMATS";
// Disturbance::overturned_lead.
inline constexpr const char* lead_variable = "GFXCHECK_TAP_OVERTURNED_LEAD";

// Set for Disturbance::half_sums.
inline constexpr const char* half_sums_variable = "GFXCHECK_TAP_HALF_SUMS";
// If it is set, the tap takes over only once the server has loaded a projector.
inline constexpr const char* projector_variable = "GFXCHECK_TAP_PROJECTOR";

// What stands for a picture in a prompt. Newer servers make up their own, unless they are told.
inline constexpr const char* picture_marker = "<__media__>";

enum class Request : int32_t { decode, remove, clear, save, restore, picture, tally, probe, bandwidth };

struct BatchToken {
  int32_t token;
  int32_t position;
  int32_t sequence;
  int32_t wants_logits;
};

// Besides llama_decode's own statuses.
inline constexpr int32_t no_logits = -1000;

}  // namespace gfxcheck::child
