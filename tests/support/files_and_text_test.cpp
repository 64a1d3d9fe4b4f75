#include "fixtures.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

TEST(AtomicFile, LeavesTheOldContentsUntilItIsCommitted) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "file";
  write_file(path, bytes_of("old"));
  AtomicFile(path).write(bytes_of("abandoned"));
  EXPECT_EQ(list_folder(folder.path()), std::vector{path});

  AtomicFile file(path);
  file.write(bytes_of("new"));
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "new");
}

TEST(Text, PrintableEscapesControlCharactersAndKeepsTheRest) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc3\xa9"), "a\\x1b[2J\\n\xc3\xa9");
}

TEST(Text, QuotedWordsStayTextInAShell) {
  EXPECT_EQ(shell_quote("dense-f16/decode"), "dense-f16/decode");
  for (const std::string word : {"", "a b", "*/decode", "$HOME", "`a`", "a;b", "~"}) {
    EXPECT_EQ(shell_quote(word), "'" + word + "'");
  }
  EXPECT_EQ(shell_quote("it's"), R"('it'\''s')");
}

}  // namespace
}  // namespace gfxcheck
