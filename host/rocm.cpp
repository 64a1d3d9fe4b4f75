#include "host/rocm.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "host/machine.hpp"
#include "support/operating_system.hpp"
#include "support/text.hpp"

namespace gfxcheck {

std::string library_stem(std::string_view file_name) {
  // A DLL has its version in its name, as in amdhip64_7.dll and hiprtc0604.dll.
  static const RE2 form(R"((?:lib)?(.*?)(?:\.so(?:\..*)?|(?:_\d|\d{4})?\.dll))", RE2::Latin1);
  const std::string name = lower_case(file_name);
  std::string stem;
  return RE2::FullMatch(name, form, &stem) ? stem : name;
}

bool is_rocm_runtime_library(std::string_view file_name) {
  static const RE2 stems("amdhip64|amd_comgr.*|amd_smi|hsa-.*|hsakmt|hiprtc.*|rocm[-_].*|rocprofiler.*");
  return RE2::FullMatch(library_stem(file_name), stems);
}

bool is_rocm_library(std::string_view file_name) {
  static const RE2 stems(
      "rccl|miopen|origami|rocroller|roctx.*|roctracer.*|"
      "(?:hip|roc)(?:blas|blaslt|fft|rand|solver|sparse|sparselt|tensor)");
  return is_rocm_runtime_library(file_name) || RE2::FullMatch(library_stem(file_name), stems);
}

std::optional<int> rocm_major_of(std::string_view file_name) {
  static const std::map<std::string, int> blas_majors{
      {"libhipblas.so.0", 5}, {"libhipblas.so.1", 5}, {"libhipblas.so.2", 6},
      {"libhipblas.so.3", 7}, {"librocblas.so.0", 5}, {"librocblas.so.3", 5},
      {"librocblas.so.4", 6}, {"librocblas.so.5", 7}, {"amdhip64.dll", 5}};
  const std::string name = lower_case(file_name);
  if (int major = 0; RE2::PartialMatch(name, R"(amdhip64(?:\.so\.|_)(\d{1,2}))", &major)) {
    return major;
  }
  // A library's own file has more numbers than the name that programs ask for.
  const auto found = std::ranges::find_if(
      blas_majors, [&](const auto& entry) { return (name + ".").starts_with(entry.first + "."); });
  return found != blas_majors.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<fs::path> hip_runtimes_in(const fs::path& folder) {
  std::set<fs::path> files;
  for (const fs::path& file : list_folder(folder)) {
    const std::string name = file.filename().string();
    if (contains(name, "amdhip64") && library_stem(name) == "amdhip64" && has_contents(file)) {
      files.insert(fs::canonical(file));
    }
  }
  std::vector<fs::path> runtimes(files.begin(), files.end());
  std::ranges::sort(runtimes, [](const fs::path& left, const fs::path& right) {
    return is_naturally_before(right.filename().string(), left.filename().string());
  });
  return runtimes;
}

std::vector<fs::path> chosen_hip_runtimes(const fs::path& root, const Environment& environment) {
  std::vector<fs::path> folders = library_path_of(environment);
  folders.push_back(root / "opt/rocm/lib");
  // Windows looks in its system folder, where the display driver puts a runtime, before it looks on PATH.
  const std::vector<fs::path> system = system_library_folders(root);
  folders.insert(os.has_posix_files ? folders.end() : folders.begin(), system.begin(), system.end());
  if (const auto named = environment.find("ROCM_PATH");
      named != environment.end() && !named->second.empty()) {
    folders = library_folders_of_rocm(named->second);
  }
  for (const fs::path& folder : folders) {
    if (std::vector<fs::path> runtimes = hip_runtimes_in(folder); !runtimes.empty()) {
      return runtimes;
    }
  }
  return {};
}

std::vector<fs::path> library_folders_of_rocm(const fs::path& rocm) {
  std::vector<fs::path> folders;
  for (const char* name : {"lib/x86_64-linux-gnu", "lib", "lib64", "bin"}) {
    if (std::error_code absent; fs::is_directory(rocm / name, absent)) {
      folders.push_back(fs::absolute(rocm / name));
    }
  }
  // Windows keeps its DLLs in bin.
  if (!os.has_posix_files) {
    std::ranges::reverse(folders);
  }
  // Fedora's /usr has both lib and lib64, and ROCm is in the second.
  std::ranges::stable_partition(folders,
                                [](const fs::path& folder) { return !hip_runtimes_in(folder).empty(); });
  return folders;
}

std::optional<Version> rocm_version_of(const fs::path& hip_runtime) {
  const auto record = read_fact(hip_runtime.parent_path().parent_path() / ".info/version");
  return Version::find_in(record.value_or(hip_runtime.filename().string()));
}

bool takes_sibling_code(const fs::path& library) {
  // The runtime of Debian 12, 5.2.3, is older than the patch.
  constexpr Version unpatched{5, 2};
  const std::string name = library.filename().string();
  const bool is_rocm_5 = name.starts_with("librocblas.so.0") ||
                         (name.starts_with("libamdhip64.so.5") && rocm_version_of(library) > unpatched);
  // AMD's own packages and Fedora's have no multiarch folder.
  return is_rocm_5 && library.parent_path().filename().string().ends_with("-linux-gnu");
}

}  // namespace gfxcheck
