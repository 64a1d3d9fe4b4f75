#include "engine/llama/build.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "host/backend.hpp"
#include "host/packages.hpp"
#include "host/products/products.hpp"
#include "support/sha256.hpp"

namespace gfxcheck::llama {
namespace {

std::vector<fs::path> library_places_of(const LlamaCopy& copy) {
  std::vector<fs::path> places = library_places(copy.server.path);
  for (const fs::path& folder : copy.library_path) {
    if (std::ranges::count(places, folder) == 0) {
      places.push_back(folder);
    }
  }
  return places;
}

// The package manager's record is the best name on offer, and a release's file name the next.
std::string number_in_name(const std::string& source, const fs::path& server) {
  std::string number;
  for (const fs::path& record : list_folder(server.parent_path().parent_path() / "conda-meta")) {
    static const RE2 conda_record(R"(llama\.cpp-(\d+)-.*\.json)");
    if (RE2::FullMatch(record.filename().string(), conda_record, &number)) {
      return number;
    }
  }
  static const RE2 last_tag(R"((?:.*[^[:alnum:]])?b(\d{4,5})(?:[^[:alnum:]].*)?)");
  const bool is_named =
      RE2::FullMatch(server.string(), last_tag, &number) || RE2::FullMatch(source, last_tag, &number);
  return is_named ? number : "";
}

}  // namespace

fs::path Build::root() const {
  const fs::path programs = server().parent_path();
  return programs.filename() == "bin" ? programs.parent_path() : programs;
}

std::vector<fs::path> Build::needed_paths() const {
  std::vector<fs::path> paths{root(), server()};
  std::ranges::copy(libraries, std::back_inserter(paths));
  std::ranges::copy_if(copy.library_path, std::back_inserter(paths),
                       [](const fs::path& folder) { return fs::exists(folder); });
  return paths;
}

Environment Build::environment_from(const Environment& inherited) const {
  // Many archives have no run path. But a system's lib folder must not come before the chosen ROCm.
  LlamaCopy started = copy;
  if (started.library_path.empty() && std::ranges::count(library_folders, server().parent_path()) != 0) {
    started.library_path = {server().parent_path()};
  }
  return started.applied_to(inherited);
}

std::vector<std::string> backends_in(const fs::path& folder) {
  std::set<std::string> found;
  const std::optional<ServerProgram> server = find_server(folder);
  for (const LlamaCopy& copy : server ? copies_around(*server, {}) : LlamaCopies()) {
    for (const fs::path& place : library_places_of(copy)) {
      for (const fs::path& library : llama_libraries_in(place)) {
        found.insert(backend::of_library(library.filename().string()));
      }
    }
  }
  found.erase("");
  return {found.begin(), found.end()};
}

LlamaCopies find_copies(const std::string& source, const Cache& cache, const Environment& environment) {
  if (const Product* product = product_named(source)) {
    LlamaCopies copies = product->installed_copies(environment);
    if (copies.empty()) {
      throw bad_input("found no llama.cpp of {} on this machine. {}", product->title, product->remedy);
    }
    return copies;
  }
  std::optional<ServerProgram> server = find_server(source);
  server = server ? server : find_server(package_folder(source, cache));
  if (!server) {
    throw bad_input(
        "there is no llama.cpp in {}: it has no program named llama-server or llama. Give the folder or "
        "archive that holds one.",
        source);
  }
  return copies_around(*server, environment);
}

Build inspect_build(const LlamaCopy& copy, const std::string& source, const Cache& cache) {
  const fs::path& server = copy.server.path;
  if (!server.has_extension() && os.has_posix_files &&
      (fs::status(server).permissions() & fs::perms::owner_exec) == fs::perms::none) {
    throw bad_input("{} may not be run. Run chmod +x on it.", server.string());
  }
  Build build{.copy = copy, .number_in_name = number_in_name(source, server)};
  Sha256 identity;
  identity.update(bytes_of(cache.sha256_of(server)));
  for (const fs::path& folder : library_places_of(copy)) {
    const std::vector<fs::path> libraries = llama_libraries_in(folder);
    if (!libraries.empty()) {
      build.library_folders.push_back(folder);
    }
    for (const fs::path& library : libraries) {
      // A link within the folder only repeats a library under another name.
      if (!fs::is_symlink(library) || !fs::equivalent(fs::canonical(library).parent_path(), folder)) {
        identity.update(bytes_of(cache.sha256_of(library)));
        build.libraries.push_back(library);
      }
    }
  }
  build.sha256 = identity.finish();
  return build;
}

Build find_build(const std::string& source, const Cache& cache) {
  return inspect_build(find_copies(source, cache, environment_for(source)).front(), source, cache);
}

}  // namespace gfxcheck::llama
