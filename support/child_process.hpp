#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/process_activity.hpp"
#include "support/system.hpp"

namespace gfxcheck {

class Wrapper;

struct Command {
  fs::path program;
  std::vector<std::string> arguments;
  Environment environment;
  // Takes standard output and standard error.
  fs::path log;
  // If set, the child gets a two-way channel to the parent, and this variable holds its descriptor.
  std::string channel_variable;
  // Empty for our own.
  fs::path working_folder;
  // If set, WatchedProcess starts the program through it.
  std::shared_ptr<const Wrapper> wrapper;
  // The files and folders that the program needs, besides those in its arguments. A wrapper must show them.
  std::vector<fs::path> needed_paths;
};

// In a form that the program can open, even if it reads its arguments in the system's old code page.
void add_file_argument(Command& command, const fs::path& file);

struct Exit {
  // Windows has exceptions where others have signals.
  enum class Kind { status, signal, exception };
  Kind kind = Kind::status;
  int number = 0;

  bool succeeded() const { return kind == Kind::status && number == 0; }
  std::string describe() const;
};

// A running program. No member blocks for long, because a process stuck in a GPU driver can't be killed and
// never ends. The program and its children end with this object, and the program also ends with ours.
class Process {
public:
  Process() = default;
  virtual ~Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Returns how many bytes came through the channel within `wait`.
  virtual size_t read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) = 0;
  // Returns how many bytes the channel took. If none, it has waited for `wait`.
  virtual size_t write_some(Bytes bytes, std::chrono::milliseconds wait) = 0;
  virtual std::optional<Exit> exit() const = 0;
  virtual Activity activity() const = 0;
  // Those that it has loaded by now.
  virtual std::set<fs::path> libraries() const = 0;
};

// Our own child, in a process group or job object of its own.
class ChildProcess final : public Process {
public:
  explicit ChildProcess(const Command& command);
  ~ChildProcess() override;

  size_t read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) override;
  size_t write_some(Bytes bytes, std::chrono::milliseconds wait) override;
  std::optional<Exit> exit() const override;
  Activity activity() const override;
  std::set<fs::path> libraries() const override;

private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace gfxcheck
