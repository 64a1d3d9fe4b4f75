#include <algorithm>
#include <atomic>

#include "support/mapped_file.hpp"
#include "support/sha256.hpp"
#include "support/shared_library.hpp"
#include "support/wrapper/relayed_process.hpp"
#include "support/wrapper/wrapper.hpp"

namespace gfxcheck {
namespace {

using relay::message;
using relay::Reply;
using relay::Request;

// An install shares its folders with other programs, as in /usr, so only our own entries are named.
std::vector<fs::path> own_parts() {
  std::vector<fs::path> parts;
  for (const char* folder : {"bin", "lib", "libexec"}) {
    std::ranges::copy_if(
        list_folder(install_root() / folder), std::back_inserter(parts),
        [](const fs::path& entry) { return entry.filename().string().starts_with("gfxcheck"); });
  }
  return parts;
}

// By their names. A package of gfxcheck carries its libraries, but a build from source uses the system's.
std::map<std::string, fs::path> system_libraries_in_use() {
  const std::vector<fs::path> parts = own_parts();
  std::map<std::string, fs::path> libraries;
  for (const fs::path library : loaded_libraries()) {
    if (std::ranges::none_of(parts, [&](const fs::path& part) { return is_inside(library, part); })) {
      libraries[library.filename().string()] = library;
    }
  }
  return libraries;
}

std::set<fs::path> paths_needed_by(const Command& command) {
  std::set<fs::path> paths;
  for (const fs::path& path : command.needed_paths) {
    paths.insert(fs::absolute(path));
  }
  for (const fs::path argument : command.arguments) {
    if (std::error_code no_path; fs::is_regular_file(argument, no_path) ||
                                 (argument.is_absolute() && fs::is_directory(argument, no_path))) {
      paths.insert(fs::absolute(argument));
    }
  }
  return paths;
}

// Leaves out what lies in another of the paths. The other side keeps its own /usr, which has its drivers.
std::vector<fs::path> paths_to_mount(const std::set<fs::path>& needed) {
  std::vector<fs::path> mounts;
  for (const fs::path& path : needed) {
    const bool is_covered = !mounts.empty() && starts_with_folder(path, mounts.back());
    if (!is_covered && path != "/" && path != "/usr") {
      mounts.push_back(path);
    }
  }
  return mounts;
}

class RelayWrapper : public Wrapper {
public:
  explicit RelayWrapper(const Options& options) : options_(options), scratch_(options.shared_folder) {
    const std::string& program = options.words.front();
    program_ = contains(program, "/") ? fs::absolute(program) : find_program(program);
    const std::map<std::string, fs::path> libraries = system_libraries_in_use();
    std::string requests;
    for (const auto& [name, path] : libraries) {
      requests += message(Request::library, name);
    }
    const auto description = run_relay({.log = scratch_.path() / "log"}, requests);
    for (const std::string& entry : description->replies(Reply::variable)) {
      environment_[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
    }
    std::error_code unknown;
    const std::set<std::string>& network = description->replies(Reply::network);
    shares_network_ =
        network.contains(fs::read_symlink(relay::network_link, unknown)) || network.contains("");
    std::vector<fs::path> missing;
    for (const std::string& name : description->replies(Reply::missing_library)) {
      missing.push_back(libraries.at(name));
    }
    lend(missing);
  }

  const Environment& environment() const override { return environment_; }
  bool shares_network() const override { return shares_network_; }
  const fs::path& scratch_folder() const override { return scratch_.path(); }

  Environment with_own_libraries(Environment environment) const override {
    if (!lent_libraries_.empty()) {
      prepend_to_list(environment, os.library_path, lent_libraries_.string());
    }
    return environment;
  }

  std::unique_ptr<Process> start(const Command& command) const override {
    std::string requests;
    for (const auto& [kind, variables] :
         {std::pair(Request::usual_variable, &environment_), {Request::variable, &command.environment}}) {
      for (const auto& [name, value] : *variables) {
        requests += message(kind, fmt::format("{}={}", name, value));
      }
    }
    if (!command.channel_variable.empty()) {
      requests += message(Request::channel_variable, command.channel_variable);
    }
    requests += message(Request::working_folder, fs::current_path() / command.working_folder);
    return run_relay(command, requests);
  }

private:
  // Only the missing ones are copied, so a driver on the other side still gets that side's own libraries.
  void lend(const std::vector<fs::path>& libraries) {
    if (libraries.empty()) {
      return;
    }
    Sha256 stamps;
    for (const fs::path& library : libraries) {
      stamps.update(bytes_of(library.string() + relay::stamp_of(library)));
    }
    lent_libraries_ = options_.shared_folder / fmt::format("libraries-{:.12}", stamps.finish());
    for (const fs::path& library : libraries) {
      if (const fs::path copy = lent_libraries_ / library.filename(); !fs::exists(copy)) {
        write_file(copy, MappedFile(library).bytes());
      }
    }
  }

  std::unique_ptr<relay::RelayedProcess> run_relay(const Command& command, std::string requests) const {
    std::set<fs::path> needed = paths_needed_by(command);
    std::ranges::copy(own_parts(), std::inserter(needed, needed.end()));
    needed.insert(options_.shared_folder);
    for (const fs::path& path : needed) {
      if (const std::string stamp = relay::stamp_of(path); !stamp.empty()) {
        requests += message(Request::needed_path, fmt::format("{} {}", stamp, path.string()));
      }
    }
    const fs::path socket = scratch_.path() / fmt::format("socket-{}", ++starts_);
    Command wrapped{program_, arguments_with(paths_to_mount(needed)), options_.environment, command.log};
    wrapped.arguments.insert(wrapped.arguments.end(), {install_root() / GFXCHECK_RELAY, socket});
    if (!command.program.empty()) {
      wrapped.arguments.push_back(command.program);
      std::ranges::copy(command.arguments, std::back_inserter(wrapped.arguments));
    }
    return std::make_unique<relay::RelayedProcess>(wrapped, socket, requests + message(Request::start),
                                                   options_.seconds_to_start);
  }

  Words arguments_with(const std::vector<fs::path>& mounts) const {
    constexpr std::string_view placeholder = "{path}";
    Words arguments;
    for (const std::string& word : std::span(options_.words).subspan(1)) {
      if (!contains(word, placeholder)) {
        arguments.push_back(word);
        continue;
      }
      for (const fs::path& path : mounts) {
        arguments.push_back(replace_all(word, placeholder, path.string()));
      }
    }
    return arguments;
  }

  Options options_;
  TemporaryFolder scratch_;
  fs::path program_;
  Environment environment_;
  bool shares_network_ = true;
  // Empty if the other side has all that we need.
  fs::path lent_libraries_;
  mutable std::atomic<int> starts_ = 0;
};

}  // namespace

std::shared_ptr<const Wrapper> open_wrapper(const Wrapper::Options& options) {
  return std::make_shared<RelayWrapper>(options);
}

}  // namespace gfxcheck
