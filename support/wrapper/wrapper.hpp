#pragma once

#include "support/child_process.hpp"
#include "support/text.hpp"

namespace gfxcheck {

// A command that starts a program somewhere else on this machine: in a container, a sandbox or an emulator.
// The program gets its variables, its channel and its watchdog as if it were our own child.
class Wrapper {
public:
  struct Options {
    // A word with {path} in it is repeated for each file or folder that the program needs.
    Words words;
    // For the wrapper's own process.
    Environment environment;
    // A folder of ours that the wrapper must show at the same path.
    fs::path shared_folder;
    // The first start may have to download an image.
    double seconds_to_start = 0;
  };

  virtual ~Wrapper() = default;

  // The variables that a program gets there, if nothing is changed.
  virtual const Environment& environment() const = 0;
  // Whether a program there has the same loopback interface as we have.
  virtual bool shares_network() const = 0;
  // A private folder that both sides see. It is removed with this object.
  virtual const fs::path& scratch_folder() const = 0;
  // `environment`, with the libraries that our own programs need and that the other side lacks.
  virtual Environment with_own_libraries(Environment environment) const = 0;

  // Refuses a wrapper that hides a file of the command, or shows another file in its place.
  virtual std::unique_ptr<Process> start(const Command& command) const = 0;
};

// Starts the wrapper once, to learn about the other side. Refuses one that does not start our relay.
std::shared_ptr<const Wrapper> open_wrapper(const Wrapper::Options& options);

// Where to make temporary files that a program must see. `wrapper` is null if the program has none.
inline fs::path scratch_folder_for(const Wrapper* wrapper) {
  return wrapper != nullptr ? wrapper->scratch_folder() : temporary_files_folder();
}

}  // namespace gfxcheck
