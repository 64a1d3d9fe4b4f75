// Lemonade downloads a build for each back end into bin/llamacpp/ in its cache, and ROCm into bin/therock/.
// This follows its llamacpp_server.cpp, backend_utils.cpp and path_utils.cpp.

#include <algorithm>

#include <nlohmann/json.hpp>

#include "host/backend.hpp"
#include "host/machine.hpp"
#include "host/products/products.hpp"
#include "support/json_input.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

struct LemonadeHome {
  fs::path cache;
  // Earlier versions keep config.json in the cache.
  fs::path settings;
};

// The user's own comes before the service's.
std::vector<LemonadeHome> lemonade_homes(const Environment& environment) {
  std::vector<LemonadeHome> homes;
  const fs::path user_home = home_folder().value_or("");
  const fs::path user_settings =
      fs::path(environment_variable("XDG_CONFIG_HOME").value_or((user_home / ".config").string())) /
      "lemonade";
  if (const auto chosen = environment.find("LEMONADE_CACHE_DIR"); chosen != environment.end()) {
    homes.push_back({chosen->second, user_settings});
  }
  if (!user_home.empty()) {
    homes.push_back({user_cache_folder().value_or(user_home) / "lemonade", user_settings});
    homes.push_back({user_home / ".cache/lemonade", user_settings});
  }
  const fs::path state = machine_root() / "var/lib/lemonade";
  homes.push_back({machine_root() / "var/cache/lemonade", state});
  homes.push_back({state / ".cache/lemonade", state});
  return homes;
}

ParsedJson lemonade_settings(const LemonadeHome& home) {
  for (const fs::path& file : {home.settings / "config.json", home.cache / "config.json"}) {
    // The service's folder is closed to other users.
    if (read_fact(file)) {
      return parse_json(read_text(file, size_t{1} << 20U), file.string());
    }
  }
  return {};
}

// Each install is named TARGET-VERSION. Lemonade removes those of earlier versions.
std::optional<fs::path> newest_rocm_in(const fs::path& folder) {
  const std::vector<fs::path> installs = list_folder(folder);
  const auto newest = std::ranges::max_element(installs, is_naturally_before,
                                               [](const fs::path& install) { return install.string(); });
  return newest != installs.end() ? std::optional(*newest) : std::nullopt;
}

// ROCm from Python wheels wins over that from an archive. With neither, Lemonade uses the system's.
std::vector<fs::path> therock_library_path(const fs::path& downloads) {
  Words homes;
  if (const auto wheels = newest_rocm_in(downloads / "therock-wheels")) {
    homes = split(read_fact(*wheels / "runtime_paths.txt").value_or(""), "\r\n");
  }
  if (const auto archive = newest_rocm_in(downloads / "therock"); archive && homes.empty()) {
    homes = {(*archive / (os.has_posix_files ? "lib" : "bin")).string()};
  }
  std::vector<fs::path> folders;
  for (const fs::path home : homes) {
    folders.insert(folders.end(), {home, home / "llvm/lib"});
  }
  std::erase_if(folders, [](const fs::path& folder) { return !fs::is_directory(folder); });
  return folders;
}

// `name` is Lemonade's for the back end, such as vulkan or rocm-stable.
LlamaCopy lemonade_copy(const ServerProgram& server, const std::string& name, const fs::path& downloads) {
  LlamaCopy copy{server, fmt::format("Lemonade ({})", name),
                 backend::of_device(name.substr(0, name.find('-')))};
  if (name == "rocm-stable") {
    copy.library_path = therock_library_path(downloads);
  }
  copy.library_path.push_back(server.path.parent_path());
  return copy;
}

LlamaCopies lemonade_copies_around(const ServerProgram& server, const Environment& /*environment*/) {
  for (fs::path folder = server.path.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    const fs::path downloads = folder.parent_path().parent_path();
    if (folder.parent_path().filename() == "llamacpp" && downloads.filename() == "bin") {
      return {lemonade_copy(server, folder.filename().string(), downloads)};
    }
  }
  return {};
}

std::optional<LlamaCopy> copy_for_lemonade_backend(const std::string& name, const LemonadeHome& home,
                                                   const ParsedJson& settings) {
  if (name == "system") {
    for (const fs::path& folder : program_search_path()) {
      if (const auto server = find_server((folder / "llama-server").concat(os.program_suffix))) {
        return LlamaCopy{*server, "Lemonade (system)"};
      }
    }
    return std::nullopt;
  }
  // A setting such as vulkan_bin may name a build of the user's own.
  const fs::path own = text_at(settings, "/llamacpp/" + name.substr(0, name.find('-')) + "_bin");
  const auto server = find_server(own.is_absolute() ? own : home.cache / "bin/llamacpp" / name);
  return server ? std::optional(lemonade_copy(*server, name, home.cache / "bin")) : std::nullopt;
}

LlamaCopies copies_in_lemonade_home(const LemonadeHome& home) {
  const ParsedJson settings = lemonade_settings(home);
  const std::string channel = text_at(settings, "/rocm_channel");
  const std::string rocm = "rocm-" + (channel.empty() ? "stable" : channel);
  // The order in which its "auto" chooses. Earlier versions have one folder for ROCm.
  Words names{"cuda", "vulkan", rocm, "rocm", "cpu"};
  const bool prefers_system = json_at(settings, "/llamacpp/prefer_system") != false;
  names.insert(prefers_system ? names.begin() : names.end(), "system");
  const std::string selected = text_at(settings, "/llamacpp/backend");
  const auto is_selected = [&](const std::string& name) {
    return name == selected || (selected == "rocm" && name == rocm);
  };
  std::ranges::stable_partition(names, is_selected);
  LlamaCopies copies;
  bool has_selected = selected.empty() || selected == "auto";
  for (const std::string& name : names) {
    if (const auto copy = copy_for_lemonade_backend(name, home, settings)) {
      copies.push_back(*copy);
      has_selected = has_selected || is_selected(name);
    }
  }
  // A pass of another copy would say nothing of the one that Lemonade will run.
  if (!has_selected) {
    throw bad_input(
        "Lemonade is set to use the back end \"{}\", but has no llama.cpp for it. Run a GGUF model in "
        "Lemonade once, or give --engine the folder of another back end.",
        selected);
  }
  return copies;
}

LlamaCopies installed_lemonade_copies(const Environment& environment) {
  std::vector<LemonadeHome> homes = lemonade_homes(environment);
  // Its command-line client makes a cache for each user, which has no builds if the service does the work.
  std::ranges::stable_partition(
      homes, [](const LemonadeHome& home) { return !list_folder(home.cache / "bin/llamacpp").empty(); });
  const auto home = std::ranges::find_if(homes, [](const LemonadeHome& each) {
    std::error_code closed;
    return fs::is_directory(each.cache, closed);
  });
  return home != homes.end() ? copies_in_lemonade_home(*home) : LlamaCopies();
}

}  // namespace

const Product lemonade_product{"lemonade",
                               "Lemonade",
                               "lemond",
                               "Run a GGUF model in Lemonade once, so that it downloads its llama.cpp.",
                               installed_lemonade_copies,
                               lemonade_copies_around};

}  // namespace gfxcheck
