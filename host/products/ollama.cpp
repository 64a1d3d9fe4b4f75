// Ollama 0.30 and later has one llama-server in lib/ollama/, and a subfolder for each kind of GPU.
// This follows its ml/path.go, llm/llama_server.go and discover/.

#include <algorithm>

#include "host/amd_gpus.hpp"
#include "host/backend.hpp"
#include "host/blas/blas_kernels.hpp"
#include "host/machine.hpp"
#include "host/products/products.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

bool ollama_allows(const fs::path& folder, const Environment& environment) {
  const auto setting = [&](const char* name) {
    return environment.contains(name) ? environment.at(name) : "";
  };
  const std::string name = folder.filename().string();
  const std::string requested = setting("OLLAMA_LLM_LIBRARY");
  const std::string vulkan = lower_case(setting("OLLAMA_VULKAN"));
  if (contains(name, "vulkan") && (vulkan == "0" || vulkan == "f" || vulkan == "false")) {
    return false;
  }
  return requested.empty() ? !contains(name, "jetpack") : name == requested;
}

// Ollama leaves a GPU to Vulkan unless its rocBLAS has an index for it. Returns false if that leaves none.
bool hide_gpus_without_kernels(const fs::path& folder, const Environment& environment, LlamaCopy& copy) {
  const AmdGpus gpus = find_amd_gpus(machine_root());
  const std::vector<AmdGpu> visible = visible_gpus(gpus, environment);
  if (visible.empty() || !fs::is_directory(folder / "rocblas/library")) {
    return true;
  }
  const BlasLibrary rocblas(Blas::rocblas, folder / "librocblas.so", {});
  Words supported;
  for (const AmdGpu& gpu : visible) {
    const std::optional<GfxOverride> forced = override_for(gpu, environment);
    GfxTarget target = gpu.target;
    target.processor = forced && forced->processor ? *forced->processor : target.processor;
    if (rocblas.find_index(target).has_index) {
      supported.push_back(std::to_string(rocr_index_of(gpu, gpus)));
    }
  }
  // A list of the user's own stays as it is, since a second list would renumber its entries.
  const bool user_chose =
      environment.contains("HIP_VISIBLE_DEVICES") || environment.contains("CUDA_VISIBLE_DEVICES");
  if (!supported.empty() && supported.size() < visible.size() && !user_chose) {
    copy.variables["ROCR_VISIBLE_DEVICES"] = join(supported, ",");
  }
  return !supported.empty();
}

LlamaCopies ollama_copies_around(const ServerProgram& server, const Environment& environment) {
  const fs::path home = server.path.parent_path();
  if (lower_case(home.filename().string()) != "ollama") {
    return {};
  }
  // The newest CUDA and ROCm come first.
  std::vector<fs::path> folders = list_folder(home);
  std::ranges::sort(folders, [](const fs::path& left, const fs::path& right) {
    return is_naturally_before(right.string(), left.string());
  });
  LlamaCopies copies;
  LlamaCopies unusable;
  for (const fs::path& folder : folders) {
    for (const fs::path& library : llama_libraries_in(folder)) {
      LlamaCopy copy{server,
                     fmt::format("Ollama ({})", folder.filename().string()),
                     backend::of_library(library.filename().string()),
                     {home, folder},
                     {{"GGML_BACKEND_PATH", library.string()}},
                     /*is_passed_over_without_gpu=*/true};
      if (!copy.backend.empty() && ollama_allows(folder, environment)) {
        const bool is_usable =
            copy.backend != backend::rocm || hide_gpus_without_kernels(folder, environment, copy);
        (is_usable ? copies : unusable).push_back(copy);
        break;
      }
    }
  }
  std::ranges::stable_partition(copies,
                                [](const LlamaCopy& copy) { return copy.backend != backend::vulkan; });
  copies.push_back({server, "Ollama (cpu)", backend::cpu, {home}});
  // Only --device reaches these.
  copies.insert(copies.end(), unusable.begin(), unusable.end());
  return copies;
}

LlamaCopies installed_ollama_copies(const Environment& environment) {
  std::vector<fs::path> homes;
  for (const fs::path& folder : program_search_path()) {
    std::error_code absent;
    const fs::path programs =
        fs::canonical((folder / "ollama").concat(os.program_suffix), absent).parent_path();
    if (!absent) {
      homes = {programs.parent_path() / "lib/ollama", programs / "lib/ollama"};
      break;
    }
  }
  // Its installers use one of these. An Ollama on PATH would not, so they are no stand-in for that one.
  if (homes.empty()) {
    homes = {machine_root() / "usr/local/lib/ollama", machine_root() / "usr/lib/ollama"};
    if (const auto windows_programs = environment_variable("LOCALAPPDATA")) {
      homes.push_back(fs::path(*windows_programs) / "Programs/Ollama/lib/ollama");
    }
  }
  for (const fs::path& home : homes) {
    if (const auto server = find_server((home / "llama-server").concat(os.program_suffix))) {
      return copies_around(*server, environment);
    }
  }
  return {};
}

}  // namespace

const Product ollama_product{
    "ollama",
    "Ollama",
    "ollama",
    "It needs Ollama 0.30 or later, on PATH. Check an older one while it runs, with --server "
    "http://127.0.0.1:11434.",
    installed_ollama_copies,
    ollama_copies_around};

}  // namespace gfxcheck
