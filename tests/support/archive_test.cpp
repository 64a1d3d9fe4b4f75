#include "support/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>

#include "fixtures.hpp"

namespace gfxcheck {
namespace {

using testing::HasSubstr;

struct Entry {
  std::string name;
  // The contents, or a link's target.
  std::string text;
  unsigned mode = AE_IFREG | 0644U;
};

constexpr unsigned link = AE_IFLNK | 0777U;

class Archive : public testing::Test {
protected:
  void pack(const std::vector<Entry>& entries, const std::string& name = "build.tar.gz") {
    path = folder.path() / name;
    archive* writer = archive_write_new();
    archive_write_set_format_filter_by_ext(writer, path.c_str());
    archive_write_open_filename(writer, path.c_str());
    for (const Entry& entry : entries) {
      archive_entry* header = archive_entry_new();
      archive_entry_set_pathname(header, entry.name.c_str());
      archive_entry_set_mode(header, entry.mode);
      if (entry.mode == link) {
        archive_entry_set_symlink(header, entry.text.c_str());
      } else {
        archive_entry_set_size(header, std::ssize(entry.text));
      }
      archive_write_header(writer, header);
      archive_write_data(writer, entry.text.data(), entry.text.size());
      archive_entry_free(header);
    }
    archive_write_free(writer);
  }

  std::string unpack(const ArchiveLimits& limits = {}) const {
    fs::remove_all(inside);
    fs::create_directory(inside);
    return refusal_of([&] { unpack_archive(path, inside, limits); });
  }

  TemporaryFolder folder;
  fs::path inside = folder.path() / "inside";
  fs::path path;
};

TEST_F(Archive, KeepsRunBitsAndInnerLinksButNotSetUid) {
  for (const char* name : {"build.tar.gz", "build.tar.xz", "build.zip"}) {
    pack({{"b/server", "program", AE_IFREG | 04755U},
          {"b/lib.so.1", "library"},
          {"b/lib.so", "lib.so.1", link}},
         name);
    ASSERT_EQ(unpack(), "");
    const fs::perms permissions = fs::status(inside / "b/server").permissions();
    EXPECT_EQ(permissions & (fs::perms::owner_exec | fs::perms::set_uid), fs::perms::owner_exec) << name;
    EXPECT_TRUE(fs::is_symlink(inside / "b/lib.so")) << name;
    EXPECT_EQ(read_file(inside / "b/lib.so"), "library");
  }
}

TEST_F(Archive, RefusesWhateverLeadsOutside) {
  const std::vector<std::vector<Entry>> escapes{{{"../outside", "text"}},
                                                {{(folder.path() / "outside").string(), "text"}},
                                                {{"up", "..", link}},
                                                {{"far", "here/..", link}, {"here", ".", link}}};
  for (const auto& entries : escapes) {
    pack(entries);
    EXPECT_THAT(unpack(), HasSubstr("leads outside")) << entries.front().name;
  }
  pack({{"up", "..", link}, {"up/outside", "text"}});
  fs::remove_all(inside);
  fs::create_directory(inside);
  EXPECT_THROW(unpack_archive(path, inside), Error);
  EXPECT_FALSE(fs::exists(folder.path() / "outside"));
}

TEST_F(Archive, RefusesPipesAndWhatIsPastALimit) {
  pack({{"pipe", "", AE_IFIFO | 0644U}});
  EXPECT_THAT(unpack(), HasSubstr("pipe"));
  pack({{"a", "12345"}, {"b", "12345"}});
  EXPECT_THAT(unpack({.entries = 1}), HasSubstr("entries"));
  EXPECT_THAT(unpack({.unpacked_bytes = 9}), HasSubstr("unpacks to more"));
  pack({{"zeros", std::string(size_t{70} << 20U, '\0')}});
  EXPECT_THAT(unpack(), HasSubstr("expands"));
}

}  // namespace
}  // namespace gfxcheck
