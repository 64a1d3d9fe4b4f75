#include "host/runtime.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "host/rocm.hpp"
#include "support/text.hpp"

namespace gfxcheck {

Environment with_runtime(Environment inherited, const Runtime& runtime) {
  for (const std::string& name : runtime.unset) {
    inherited.erase(name);
  }
  for (const auto& [name, value] : runtime.variables) {
    inherited[name] = value;
  }
  if (const auto& manifest = runtime.vulkan_driver) {
    if (!fs::is_regular_file(*manifest)) {
      throw bad_input(
          "there is no Vulkan driver manifest at {}. Give an ICD file, such as one in "
          "/usr/share/vulkan/icd.d.",
          manifest->string());
    }
    // Loaders before 1.3.207 know only the second name.
    for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) {
      inherited.erase(name);
      prepend_to_list(inherited, name, fs::absolute(*manifest).string());
    }
  }
  if (const auto& rocm = runtime.rocm) {
    inherited["ROCM_PATH"] = fs::absolute(*rocm).string();
    prepend_to_list(inherited, os.library_path, rocm_library_folders(*rocm).front().string());
  }
  return inherited;
}

std::vector<fs::path> installed_vulkan_drivers(const fs::path& root) {
  std::vector<fs::path> manifests;
  for (const char* folder : {"etc", "usr/local/share", "usr/share"}) {
    std::ranges::copy_if(list_folder(root / folder / "vulkan/icd.d"), std::back_inserter(manifests),
                         [](const fs::path& file) {
                           std::error_code unreadable;
                           return file.extension() == ".json" && fs::is_regular_file(file, unreadable);
                         });
  }
  return manifests;
}

std::vector<fs::path> rocm_library_folders(const fs::path& rocm) {
  std::vector<fs::path> folders = library_folders_of_rocm(rocm);
  if (folders.empty()) {
    throw bad_input("{} is not a ROCm install: it has no lib folder. Give a folder such as /opt/rocm.",
                    rocm.string());
  }
  return folders;
}

Environment result_changing_variables(const Environment& environment) {
  constexpr std::array prefixes{
      "ACO_",         "AMD_",  "AMDVLK_", "CUDA_LAUNCH_", "CUDA_VISIBLE_", "GALLIVM_", "GFXCHECK_NO_TAP",
      "GFXCHECK_VK_", "GGML_", "GPU_",    "HIP_",         "HIPBLASLT_",    "HSA_",     "LD_PRELOAD",
      "LP_",          "MESA_", "RADV_",   "ROCBLAS_",     "ROCM_",         "ROCR_",    "VK_"};
  Environment chosen = environment;
  std::erase_if(chosen, [&](const auto& variable) {
    return !is_llama_switch(variable.first) && std::ranges::none_of(prefixes, [&](const char* prefix) {
      return variable.first.starts_with(prefix);
    });
  });
  return chosen;
}

bool is_harmless_variable(std::string_view name) {
  static const RE2 harmless(
      // The user, and the places of files and caches.
      "HOME|USER|LOGNAME|PATH|TMPDIR|TZ|LANG|LC_\\w+|XDG_\\w+|DISPLAY|MESA_SHADER_CACHE_\\w+|CUDA_CACHE_\\w+|"
      "__GL_SHADER_DISK_CACHE\\w*|GFXCHECK_SYSROOT|"
      // Schedulers set these to share a machine among jobs. Each cell proves which GPU it got.
      "\\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|OMP_NUM_THREADS|OMP_WAIT_POLICY|"
      // Windows and its drivers need these.
      "(?i:Path|PathExt|ComSpec|SystemRoot|SystemDrive|windir|Temp|Tmp|UserName|UserProfile|(?:Local)?"
      "AppData|ProgramData|"
      "(?:Common)?Program(?:Files.*|W6432)|NUMBER_OF_PROCESSORS|PROCESSOR_\\w+)");
  return RE2::FullMatch(name, harmless);
}

bool is_llama_switch(std::string_view name) {
  return name.starts_with("LLAMA_") && !name.starts_with("LLAMA_ARG_") && name.ends_with("_DISABLE");
}

bool is_software_device(std::string_view description) {
  constexpr std::array names{"llvmpipe", "lavapipe", "swiftshader", "basic render driver"};
  const std::string lowered = lower_case(description);
  return std::ranges::any_of(names, [&](const char* name) { return contains(lowered, name); });
}

}  // namespace gfxcheck
