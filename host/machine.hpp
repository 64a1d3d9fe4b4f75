#pragma once

#include "support/system.hpp"

// This machine's system files. Whatever may not be read is unknown, which is not the same as absent.
namespace gfxcheck {

// "/", or GFXCHECK_SYSROOT: a copy of some machine's sys, dev, proc, etc and opt.
fs::path machine_root();

// Whether GFXCHECK_SYSROOT is set, so that the files below describe some other machine, or none.
bool is_machine_pretended();

// A short file's text, trimmed. Nothing if it can't be read.
std::optional<std::string> read_fact(const fs::path& path);

enum class Access { usable, denied, absent, unknown };
std::string_view name_of(Access access);

struct DeviceFile {
  std::string path;
  Access access = Access::unknown;
  // The group that owns it.
  std::string group;
};

// Whether this user may read and write `path`, which is absolute, under `root`.
DeviceFile inspect_device_file(const fs::path& root, const fs::path& path);

// Where the loader looks besides a binary's own places, and the library path.
std::vector<fs::path> system_library_folders(const fs::path& root);
std::vector<fs::path> library_path_of(const Environment& environment);

// The kernel's messages, from construction on. There are none if they may not be read.
class KernelLog {
public:
  explicit KernelLog(const fs::path& root);
  ~KernelLog();
  KernelLog(const KernelLog&) = delete;
  KernelLog& operator=(const KernelLog&) = delete;

  std::string new_lines() const;

private:
  int file_;
};

}  // namespace gfxcheck
