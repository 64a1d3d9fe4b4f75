#pragma once

namespace gfxcheck::worker {

// This variable names the HIP runtime that the worker is to load. It is empty if there is none.
inline constexpr const char* hip_runtime_variable = "GFXCHECK_HIP_RUNTIME";

// How the worker exits when it has written its reason as its last line.
inline constexpr int driver_failure_status = 1;
inline constexpr int bad_input_status = 64;
inline constexpr int unsupported_status = 69;
inline constexpr int trouble_status = 70;

}  // namespace gfxcheck::worker
