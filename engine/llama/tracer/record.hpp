#pragma once

// The tracer is a second preloaded library. It has the build's own CPU code compute each step of the
// graph again, from the inputs that the device really had, and appends to the file that
// `file_variable` names. Fields are separated by tabs:
//
//   line   = "start" step                    before the device computes it
//          | "end" step error worst cpu_error cpu_worst non_finite terms
//          | "unreadable"                    this build's tensors have another layout
//   step   = operations operation tensors    the last two are of the result that was compared
//   tensors = the result and then its sources, each as NAME|TYPE|SHAPE, separated by ";"
//
// `error` is the L2 distance from a float32 result, over that result's norm, and `worst` the same
// for one value. The cpu_ pair is the same for the CPU's usual arithmetic. `terms` is the length of
// the step's longest sum. Numbers are in millionths.
namespace gfxcheck::tracer {

inline constexpr const char* file_variable = "GFXCHECK_TRACE";
// If set, a step runs from one multiplication to the next, so that the back end can still fuse.
inline constexpr const char* fused_variable = "GFXCHECK_TRACE_FUSED";

}  // namespace gfxcheck::tracer
