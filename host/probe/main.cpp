#include <algorithm>
#include <cstdlib>

#include "probe.hpp"
#include "support/files.hpp"

namespace gfxcheck::probe {
namespace {

std::ofstream results;

}  // namespace

void say(std::initializer_list<std::string> fields) {
  std::string line;
  for (std::string field : fields) {
    std::ranges::replace_if(field, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    // The space keeps an empty field in its place.
    line += field + " \t";
  }
  line.back() = '\n';
  if (!(results << line << std::flush)) {
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace gfxcheck::probe

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): the parent tells of a crash.
  namespace probe = gfxcheck::probe;
  const std::vector<std::string> words = gfxcheck::start_program(count, arguments);
  if (words.size() < 2) {
    return EXIT_FAILURE;
  }
  probe::results.open(gfxcheck::fs::path(words[0]), std::ios::binary);
  try {
    if (words[1] == "hip" && words.size() == 3) {
      probe::ask_hip(words[2]);
    } else {
      probe::ask_vulkan();
    }
  } catch (const gfxcheck::SharedLibrary::Missing& error) {
    probe::say({"problem", error.what()});
  }
  // Drivers also crash while unloading, which tells nothing.
  gfxcheck::exit_at_once(EXIT_SUCCESS);
}
