#include "support/archive.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "support/interrupt.hpp"
#include "support/operating_system.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

using Handle = std::unique_ptr<archive, int (*)(archive*)>;

constexpr uint64_t small_enough = uint64_t{64} << 20U;

std::string message_of(const Handle& handle) {
  const char* message = archive_error_string(handle.get());
  return message != nullptr ? message : "it ends early";
}

// libarchive has each of these for narrow and for wide paths.
template <class Narrow, class Wide>
constexpr auto for_paths(Narrow narrow, Wide wide) {
  return std::get<std::is_same_v<fs::path::value_type, char> ? 0 : 1>(std::pair(narrow, wide));
}
const auto open_file = for_paths(archive_read_open_filename, archive_read_open_filename_w);
const auto name_of = for_paths(archive_entry_pathname, archive_entry_pathname_w);
const auto set_name = for_paths(archive_entry_copy_pathname, archive_entry_copy_pathname_w);
const auto original_of = for_paths(archive_entry_hardlink, archive_entry_hardlink_w);
const auto set_original = for_paths(archive_entry_copy_hardlink, archive_entry_copy_hardlink_w);
const auto target_of = for_paths(archive_entry_symlink, archive_entry_symlink_w);

class Unpacker {
public:
  Unpacker(const fs::path& archive_path, const fs::path& folder, const ArchiveLimits& limits)
      : name_(archive_path.string()), folder_(fs::canonical(folder)), limits_(limits) {
    archive_read_support_format_tar(reader_.get());
    archive_read_support_format_zip(reader_.get());
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
      support(reader_.get());
    }
    require_read(open_file(reader_.get(), archive_path.c_str(), size_t{1} << 16U));
    archive_write_disk_set_options(writer_.get(),
                                   ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT);
  }

  void unpack_all() {
    archive_entry* entry = nullptr;
    for (uint64_t count = 1; require_read(archive_read_next_header(reader_.get(), &entry)); ++count) {
      if (count > limits_.entries) {
        throw refusal(fmt::format("it has more than {} entries", limits_.entries));
      }
      unpack(entry);
    }
    require_end_marker();
    require_written(archive_write_close(writer_.get()));
    // Only now, because a later link can change where an earlier one leads.
    for (const fs::path& link : links_) {
      std::error_code loops;
      const fs::path target = fs::weakly_canonical(link.parent_path() / fs::read_symlink(link), loops);
      if (loops || !is_inside(target, folder_)) {
        throw stray_link(link);
      }
    }
    copy_links();
  }

private:
  // A tar archive ends with blocks of zeros. libarchive also accepts one that just stops between two entries.
  void require_end_marker() const {
    const bool is_tar = (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    if (is_tar && archive_filter_bytes(reader_.get(), 0) == archive_read_header_position(reader_.get())) {
      throw bad_input(
          "{} is not a whole tar archive: its end marker is missing, so files may be missing too. Download "
          "it again.",
          name_);
    }
  }

  void unpack(archive_entry* entry) {
    const fs::path path = place(name_of(entry));
    set_name(entry, path.c_str());
    const auto type = archive_entry_filetype(entry);
    if (const auto* original = original_of(entry)) {
      set_original(entry, place(original).c_str());
    } else if (type == AE_IFLNK && !os.has_posix_files && target_of(entry) != nullptr) {
      links_to_copy_[path.lexically_normal()] = (path.parent_path() / target_of(entry)).lexically_normal();
      return;
    } else if (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) {
      throw refusal(fmt::format("{} is a device or a pipe", path.filename().string()));
    }
    const bool runs = type == AE_IFDIR || (archive_entry_perm(entry) & 0111U) != 0;
    archive_entry_set_perm(entry, runs ? 0755 : 0644);
    require_room(unpacked_ + std::max<int64_t>(archive_entry_size(entry), 0));
    require_written(archive_write_header(writer_.get(), entry));
    copy_contents();
    require_written(archive_write_finish_entry(writer_.get()));
    if (fs::is_symlink(path)) {
      links_.push_back(path);
    }
  }

  // Where links take a privilege, a second name for the same file serves.
  void copy_links() const {
    constexpr int longest_chain = 40;
    for (const auto& [link, first_target] : links_to_copy_) {
      fs::path target = first_target;
      for (int step = 0; step < longest_chain && links_to_copy_.contains(target); ++step) {
        target = links_to_copy_.at(target);
      }
      if (!is_inside(target, folder_)) {
        throw stray_link(link);
      }
      if (fs::is_regular_file(target)) {
        fs::create_directories(link.parent_path());
        fs::create_hard_link(target, link);
      }
    }
  }

  Error stray_link(const fs::path& link) const {
    return refusal(fmt::format("the link {} leads outside its folder",
                               link.lexically_relative(folder_).generic_string()));
  }

  void copy_contents() {
    const void* block = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    while (require_read(archive_read_data_block(reader_.get(), &block, &size, &offset))) {
      throw_if_interrupted();
      require_room(unpacked_ += size);
      const auto packed = static_cast<uint64_t>(archive_filter_bytes(reader_.get(), -1));
      if (unpacked_ > small_enough && unpacked_ / limits_.expansion > packed) {
        throw refusal(fmt::format("it expands more than {} times", limits_.expansion));
      }
      require_written(archive_write_data_block(writer_.get(), block, size, offset));
    }
  }

  fs::path place(const fs::path::value_type* name) const {
    if (name == nullptr) {
      throw refusal("an entry's name can't be read");
    }
    const fs::path relative = name;
    if (relative.has_root_path() || std::find(relative.begin(), relative.end(), "..") != relative.end()) {
      throw refusal(fmt::format("the entry {} leads outside its folder", relative.generic_string()));
    }
    return (folder_ / relative).make_preferred();
  }

  void require_room(uint64_t bytes) const {
    if (bytes > limits_.unpacked_bytes) {
      throw refusal(fmt::format("it unpacks to more than {}", human_bytes(limits_.unpacked_bytes)));
    }
  }

  // False at the end.
  bool require_read(int status) const {
    if (status < ARCHIVE_WARN) {
      throw bad_input("{} is not a whole zip or tar archive: {}. Download it again.", name_,
                      message_of(reader_));
    }
    return status != ARCHIVE_EOF;
  }

  void require_written(la_ssize_t status) const {
    if (status < ARCHIVE_OK) {
      throw trouble("cannot unpack {}: {}. Check the archive and the free space.", name_,
                    message_of(writer_));
    }
  }

  Error refusal(const std::string& why) const {
    return bad_input("refusing to unpack {}: {}. If you trust it, unpack it yourself and give the folder.",
                     name_, why);
  }

  std::string name_;
  fs::path folder_;
  ArchiveLimits limits_;
  Handle reader_{archive_read_new(), archive_read_free};
  Handle writer_{archive_write_disk_new(), archive_write_free};
  uint64_t unpacked_ = 0;
  std::vector<fs::path> links_;
  std::map<fs::path, fs::path> links_to_copy_;
};

}  // namespace

void unpack_archive(const fs::path& archive_path, const fs::path& folder, const ArchiveLimits& limits) {
  Unpacker(archive_path, folder, limits).unpack_all();
}

}  // namespace gfxcheck
