#include <array>
#include <cerrno>
#include <cstdlib>

#include <fnmatch.h>
#include <malloc.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/cgroup_memory.hpp"
#include "support/system.hpp"

namespace gfxcheck {

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> take_environment_variable(const std::string& name) {
  std::optional<std::string> value = environment_variable(name);
  unsetenv(name.c_str());
  return value;
}

int own_process_id() {
  return getpid();
}

fs::path own_program() {
  std::error_code error;
  fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (error) {
    throw trouble("cannot read /proc/self/exe: {}. Mount /proc.", error.message());
  }
  return program;
}

fs::path install_root() {
  return own_program().parent_path().parent_path();
}

std::optional<fs::path> home_folder() {
  return environment_variable("HOME");
}

std::vector<std::string> user_names() {
  const passwd* account = getpwuid(getuid());
  std::vector<std::string> names{account != nullptr ? account->pw_name : ""};
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"}) {
    names.push_back(environment_variable(variable).value_or(""));
  }
  return names;
}

std::vector<std::string> machine_names() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return {name.data(), environment_variable("HOSTNAME").value_or("")};
}

std::optional<fs::path> user_cache_folder() {
  // The XDG specification says to ignore a relative path.
  if (const auto folder = environment_variable("XDG_CACHE_HOME"); folder && folder->starts_with('/')) {
    return *folder;
  }
  const auto home = home_folder();
  return home ? std::optional(*home / ".cache") : std::nullopt;
}

std::optional<fs::path> trusted_certificates() {
  if (const auto chosen = environment_variable("SSL_CERT_FILE")) {
    return *chosen;
  }
  // Debian's and Arch's, Red Hat's, and SUSE's.
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"}) {
    if (access(file, R_OK) == 0) {
      return file;
    }
  }
  return std::nullopt;
}

void move_into_place(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) {
    throw trouble("cannot write {}: {}. Remove what is there, or choose another name.", to.string(),
                  error.message());
  }
}

std::string file_stamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    throw read_failure(path);
  }
  return fmt::format("{} {} {} {}.{} {}.{}", status.st_dev, status.st_ino, status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::optional<uint64_t> available_memory() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (uint64_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) {
      return std::min(kibibytes * 1024, memory_left_in_cgroups("/").value_or(UINT64_MAX));
    }
  }
  return std::nullopt;
}

// Left to itself, glibc raises this limit to 32 MiB, and then each thread may keep twice that.
void stop_keeping_freed_buffers() {
  constexpr int large_buffer_bytes = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, large_buffer_bytes);
}

int free_loopback_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool bound =
      listener >= 0 && bind(listener, generic, size) == 0 && getsockname(listener, generic, &size) == 0;
  const int cause = errno;
  close(listener);
  if (!bound) {
    throw trouble("cannot open a port on loopback: {}. Bring the loopback interface up.",
                  std::strerror(cause));
  }
  return ntohs(address.sin_port);
}

bool standard_error_is_terminal() {
  return isatty(STDERR_FILENO) != 0;
}

bool matches_glob(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

}  // namespace gfxcheck
