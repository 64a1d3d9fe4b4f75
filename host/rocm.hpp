#pragma once

#include "host/gfx_target.hpp"
#include "support/system.hpp"
#include "support/version.hpp"

// What ROCm's files are called, and where its libraries look for their own.
namespace gfxcheck {

// "hipblas", from libhipblas.so.3, hipblas.dll or libhipblas.dll. "amdhip64", from amdhip64_7.dll.
std::string library_stem(std::string_view file_name);

bool is_rocm_library(std::string_view file_name);

// The ROCm major version that a library's versioned name belongs to.
std::optional<int> rocm_major_of(std::string_view file_name);

// The HIP runtime in a folder of libraries.
std::optional<fs::path> hip_runtime_in(const fs::path& folder);

// The one under ROCM_PATH if that is set. Else the first on the library path, in /opt/rocm, or the system's.
std::optional<fs::path> chosen_hip_runtime(const fs::path& root, const Environment& environment);

// Of the ROCm that a HIP runtime belongs to: its install's own record, else the library's file name.
std::optional<Version> rocm_version_of(const fs::path& hip_runtime);

enum class Blas { rocblas, hipblaslt };

struct BlasKernels {
  // The one folder that the library will use. It need not exist.
  fs::path folder;
  // The file that it will load, or else the one to ship.
  std::string file;
  bool present = false;
};

BlasKernels find_blas_kernels(Blas blas, const fs::path& library, const GfxTarget& gpu,
                              const Environment& environment);

}  // namespace gfxcheck
