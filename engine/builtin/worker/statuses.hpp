#pragma once

// How the worker exits when it has written its reason as its last line.
namespace gfxcheck::worker {

inline constexpr int driver_failure_status = 1;
inline constexpr int bad_input_status = 64;
inline constexpr int unsupported_status = 69;
inline constexpr int trouble_status = 70;

}  // namespace gfxcheck::worker
