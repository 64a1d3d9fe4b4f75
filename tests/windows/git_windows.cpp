// Stands in for git.exe under Wine, which can start a Linux program but can't wait for one. It has Linux's
// git do the work, through files in the folder that GIT_RELAY names.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <windows.h>

namespace {

std::string for_linux(std::string word) {
  if (word.starts_with("Z:")) {
    word.erase(0, 2);
  }
  std::ranges::replace(word, '\\', '/');
  return "'" + word + "'";
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a crash fails the test.
  const char* folder = std::getenv("GIT_RELAY");
  if (folder == nullptr) {
    return EXIT_FAILURE;
  }
  const std::string files = std::string(folder) + "/" + std::to_string(GetTickCount64());
  std::string script = "/usr/bin/git";
  for (int index = 1; index < count; ++index) {
    script += " " + for_linux(arguments[index]);
  }
  std::ofstream("Z:" + files, std::ios::binary) << script << " >\"$0.output\" 2>&1\necho $? >\"$0.status\"\n";
  _spawnl(_P_NOWAIT, R"(Z:\bin\sh)", "sh", files.c_str(), nullptr);
  int status = 0;
  while (!(std::ifstream("Z:" + files + ".status") >> status)) {
    Sleep(20);
  }
  _setmode(_fileno(stdout), _O_BINARY);
  std::cout << std::ifstream("Z:" + files + ".output", std::ios::binary).rdbuf();
  return status;
}
