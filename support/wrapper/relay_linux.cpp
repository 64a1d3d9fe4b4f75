// The program gfxcheck-relay, which protocol.hpp describes. It must start in any container, so it needs no
// library but the C library.

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/process_activity.hpp"
#include "support/wrapper/protocol.hpp"

namespace gfxcheck::relay {
namespace {

namespace fs = std::filesystem;
using Variables = std::map<std::string, std::string>;

int connect_to(const fs::path& path) {
  // A socket's address is too short for many whole paths.
  sockaddr_un address{.sun_family = AF_UNIX};
  path.filename().string().copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int end = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (chdir(path.parent_path().c_str()) != 0 ||
      connect(end, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    std::perror(("gfxcheck-relay cannot reach " + path.string()).c_str());
    std::_Exit(EXIT_FAILURE);
  }
  return end;
}

void add_variable(const std::string& entry, Variables& variables) {
  const size_t equals = entry.find('=');
  variables[entry.substr(0, equals)] = entry.substr(equals + 1);
}

// Makes only the changes that lead from `usual` to `wanted`. An emulator may give each start other values.
void change_environment(const Variables& usual, const Variables& wanted) {
  for (const auto& [name, value] : usual) {
    if (!wanted.contains(name)) {
      unsetenv(name.c_str());
    }
  }
  for (auto [name, value] : wanted) {
    const char* now = std::getenv(name.c_str());
    if (const auto old = usual.find(name); old != usual.end() && now != nullptr &&
                                           (value == old->second || value.ends_with(":" + old->second))) {
      value.replace(value.size() - old->second.size(), old->second.size(), now);
    }
    setenv(name.c_str(), value.c_str(), 1);
  }
}

class Relay {
public:
  explicit Relay(const fs::path& socket) : control_(connect_to(socket)), channel_(connect_to(socket)) {}

  void run(char** command) {
    if (!prepare()) {
      return;
    }
    if (*command == nullptr) {
      describe_place();
    } else if (start(command)) {
      watch();
    }
  }

private:
  void say(Reply kind, const std::string& text = "") const {
    const std::string whole = message(kind, text);
    send(control_, whole.data(), whole.size(), MSG_NOSIGNAL);
  }

  std::pair<Request, std::string> next_request() const {
    std::string whole;
    for (char letter = 0; read(control_, &letter, 1) == 1; whole += letter) {
      if (letter == '\0') {
        return {static_cast<Request>(whole.at(0)), whole.substr(1)};
      }
    }
    // gfxcheck was killed. Nothing else would end what the wrapper started beside us.
    end_program();
    kill(0, SIGKILL);
    std::_Exit(EXIT_FAILURE);
  }

  // Returns false if the program would not see its files.
  bool prepare() {
    Variables usual;
    Variables wanted;
    bool sees_all = true;
    while (true) {
      const auto [kind, text] = next_request();
      switch (kind) {
        case Request::usual_variable:
        case Request::variable:
          add_variable(text, kind == Request::variable ? wanted : usual);
          break;
        case Request::channel_variable:
          wanted[text] = std::to_string(channel_);
          fcntl(channel_, F_SETFD, 0);
          break;
        case Request::working_folder: {
          std::error_code not_shown;
          fs::current_path(text, not_shown);
          break;
        }
        case Request::needed_path:
          sees_all = sees(text) && sees_all;
          break;
        case Request::library:
          if (dlopen(text.c_str(), RTLD_LAZY) == nullptr) {
            say(Reply::missing_library, text);
          }
          break;
        default:
          change_environment(usual, wanted);
          return sees_all && kind == Request::start;
      }
    }
  }

  bool sees(const std::string& stamp_and_path) const {
    const size_t space = stamp_and_path.find(' ');
    const std::string path = stamp_and_path.substr(space + 1);
    const std::string stamp = stamp_of(path);
    if (stamp == stamp_and_path.substr(0, space)) {
      return true;
    }
    say(stamp.empty() ? Reply::missing_path : Reply::different_path, path);
    return false;
  }

  void describe_place() const {
    for (char** entry = environ; *entry != nullptr; ++entry) {
      say(Reply::variable, *entry);
    }
    std::error_code unknown;
    say(Reply::network, fs::read_symlink(network_link, unknown));
    say(Reply::started);
  }

  bool start(char** command) {
    // A successful exec closes the pipe, and a failed one writes its cause there.
    std::array<int, 2> ends{};
    program_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (program_ < 0) {
      say(Reply::cannot_start, std::strerror(errno));
      return false;
    }
    if (program_ == 0) {
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      const rlimit no_core_dumps{0, 0};
      setrlimit(RLIMIT_CORE, &no_core_dumps);
      execv(*command, command);
      const int cause = errno;
      std::_Exit(write(ends[1], &cause, sizeof(cause)) > 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    close(ends[1]);
    close(channel_);
    if (int cause = 0; read(ends[0], &cause, sizeof(cause)) > 0) {
      say(Reply::cannot_start, std::strerror(cause));
      return false;
    }
    say(Reply::started);
    return true;
  }

  void watch() const {
    constexpr int poll_milliseconds = 5;
    int status = 0;
    while (waitpid(program_, &status, WNOHANG) != program_) {
      if (pollfd readable{.fd = control_, .events = POLLIN}; poll(&readable, 1, poll_milliseconds) <= 0) {
        continue;
      }
      const Request request = next_request().first;
      if (request == Request::tell_activity) {
        const Activity now = group_activity(program_);
        say(Reply::activity, std::to_string(now.processor_ticks) + " " + std::to_string(now.page_faults));
      } else if (request == Request::tell_libraries) {
        for (const fs::path& library : libraries_of_process(program_)) {
          say(Reply::loaded_library, library);
        }
      } else {
        end_program();
      }
    }
    end_program();
    if (WIFEXITED(status)) {
      say(Reply::exited, std::to_string(WEXITSTATUS(status)));
    } else {
      say(Reply::signalled, std::to_string(WTERMSIG(status)));
    }
  }

  void end_program() const {
    if (program_ > 0) {
      kill(-program_, SIGKILL);
    }
  }

  int control_;
  int channel_;
  pid_t program_ = -1;
};

}  // namespace
}  // namespace gfxcheck::relay

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): gfxcheck tells of a crash.
  if (count < 2) {
    return EXIT_FAILURE;
  }
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  // The relay must outlive a killed gfxcheck, in order to clean up. The end of the connection tells it when.
  prctl(PR_SET_PDEATHSIG, 0);
  gfxcheck::relay::Relay(arguments[1]).run(arguments + 2);
  // The libraries that were only looked for need no clean-up.
  std::_Exit(EXIT_SUCCESS);
}
