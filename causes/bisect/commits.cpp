#include <algorithm>

#include <re2/re2.h>

#include "causes/bisect/search_range.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/watched_process.hpp"

namespace gfxcheck::bisect {
namespace {

constexpr size_t most_commits = 50'000;

// Under a hook or `git bisect run`, these would point every command at the user's checkout.
Environment without_git_places() {
  Environment environment = current_environment();
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}) {
    environment.erase(name);
  }
  return environment;
}

struct GitAnswer {
  bool succeeded;
  std::string text;
};

GitAnswer git(const fs::path& repository, Words arguments) {
  const TemporaryFolder folder;
  arguments.insert(arguments.begin(), {"-C", repository.string()});
  const Exit exit = run_to_end({find_program("git"), arguments, without_git_places(), folder.path() / "log"});
  return {exit.succeeded(), trim(read_file(folder.path() / "log"))};
}

void require(const GitAnswer& answer) {
  if (!answer.succeeded) {
    throw trouble("git failed: {}. Put that right, and run the same command again.", answer.text);
  }
}

std::string commit_named(const fs::path& repository, const std::string& revision) {
  const GitAnswer answer =
      git(repository, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  std::string id;
  if (!answer.succeeded || !RE2::PartialMatch(answer.text, "([0-9a-f]{40,64})$", &id)) {
    throw bad_input("{} has no revision {}. Check its name, or run git fetch --tags.", repository.string(),
                    revision);
  }
  return id;
}

SearchRange history_between(const fs::path& repository, const Ends& ends) {
  if (const GitAnswer answer = git(repository, {"rev-parse", "--git-dir"}); !answer.succeeded) {
    throw bad_input("git can't use {}: {}. Give a clone of the engine's source.", repository.string(),
                    answer.text);
  }
  const std::string older = commit_named(repository, ends.older);
  const std::string newer = commit_named(repository, ends.newer);
  if (older == newer) {
    throw bad_input("{} and {} are the same commit. Give one with the fault, and one without.", ends.older,
                    ends.newer);
  }
  if (!git(repository, {"merge-base", "--is-ancestor", older, newer}).succeeded) {
    if (git(repository, {"merge-base", "--is-ancestor", newer, older}).succeeded) {
      throw ends_swapped(ends);
    }
    throw bad_input("{} is not in the history of {}. Start from their git merge-base.", ends.older,
                    ends.newer);
  }
  const std::string format = "--format=%x01%H %P%x02%s";
  const GitAnswer first = git(repository, {"rev-list", "--max-count=1", format, older});
  const GitAnswer rest =
      git(repository, {"rev-list", "--topo-order", "--reverse", format, older + ".." + newer});
  require(rest);
  SearchRange range;
  std::map<std::string, size_t> places;
  const std::string listing = first.text + "\n" + rest.text;
  re2::StringPiece unread(listing);
  const RE2 commit_line("(?m)^\x01([0-9a-f ]+)\x02(.*)$", RE2::Latin1);
  for (std::string ids, subject; RE2::FindAndConsume(&unread, commit_line, &ids, &subject);) {
    const Words family = split(ids, " ");
    std::vector<size_t>& parents = range.parents.emplace_back();
    // A parent from before the older end is as good as that end.
    for (const std::string& parent : std::span(family).subspan(places.empty() ? family.size() : 1)) {
      parents.push_back(places.contains(parent) ? places[parent] : 0);
    }
    places[family.front()] = range.candidates.size();
    range.candidates.push_back({family.front(), subject});
  }
  if (range.candidates.size() > most_commits) {
    throw bad_input("there are more than {} commits between these two. Start from closer ones.",
                    most_commits);
  }
  return range;
}

std::vector<Words> cmake_commands(const BisectRequest& request, const std::string& backend) {
  const std::map<std::string, std::string> switches{
      {"Vulkan", "-DGGML_VULKAN=ON"}, {"ROCm", "-DGGML_HIP=ON"}, {"CUDA", "-DGGML_CUDA=ON"}};
  Words configure{find_program("cmake").string(), "-B",
                  request.build_folder,           "-DCMAKE_BUILD_TYPE=Release",
                  "-DBUILD_SHARED_LIBS=ON",       "-DLLAMA_CURL=OFF"};
  // A check needs neither HTTPS nor the web pages, which the build would download.
  configure.insert(configure.end(), {"-DLLAMA_OPENSSL=OFF", "-DLLAMA_USE_PREBUILT_UI=OFF"});
  const bool chooses_backend = std::ranges::any_of(request.cmake_options, [](const std::string& option) {
    return RE2::PartialMatch(option, "GGML_(VULKAN|HIP|CUDA)[:=]");
  });
  if (!chooses_backend && switches.contains(backend)) {
    configure.push_back(switches.at(backend));
  }
  configure.insert(configure.end(), request.cmake_options.begin(), request.cmake_options.end());
  // Visual Studio chooses the build type only now.
  return {configure,
          {configure.front(), "--build", request.build_folder, "--config", "Release", "--target",
           "llama-server", "--parallel", std::to_string(worker_count())}};
}

// cmd.exe reads quotes on its command line in a way of its own, so it gets the user's command in a file.
Words in_system_shell(const std::string& command, const fs::path& folder) {
  if (os.has_posix_files) {
    return {"/bin/sh", "-c", command};
  }
  const fs::path script = fs::absolute(folder / "build.cmd");
  write_file(script, bytes_of("@chcp 65001 >NUL\r\n" + command + "\r\n@exit /b %ERRORLEVEL%\r\n"));
  return {script.string()};
}

// Stops at the first command that fails, and tells how that ended. The log has the output of all.
std::optional<std::string> run_build(const std::vector<Words>& commands, const fs::path& source,
                                     const fs::path& log) {
  std::string output;
  for (const Words& words : commands) {
    const Exit exit = run_to_end({.program = words.front(),
                                  .arguments = {words.begin() + 1, words.end()},
                                  .environment = without_git_places(),
                                  .log = log,
                                  .working_folder = source});
    output += read_file(log);
    write_file(log, bytes_of(output));
    if (!exit.succeeded()) {
      return exit.describe();
    }
  }
  return std::nullopt;
}

// It borrows the repository's objects, so it is made in an instant and writes nothing there.
void check_out(const fs::path& repository, const fs::path& clone, const std::string& commit) {
  if (!fs::exists(clone)) {
    const TemporaryFolder partial(clone.parent_path());
    require(git(".", {"clone", "--quiet", "--shared", "--no-checkout", "--", repository.string(),
                      partial.path().string()}));
    fs::rename(partial.path(), clone);
  }
  // A run that was killed may have left these.
  fs::remove(clone / ".git/index.lock");
  fs::remove(clone / ".git/HEAD.lock");
  require(git(clone, {"checkout", "--quiet", "--force", "--detach", commit}));
}

}  // namespace

std::string head_of(const fs::path& repository) {
  return commit_named(repository, "HEAD");
}

SearchRange range_of_commits(const BisectRequest& request, const Ends& ends, const std::string& backend,
                             const fs::path& folder) {
  const fs::path source = fs::absolute(folder / bisection_source_folder);
  if (!is_inside(source / request.build_folder, source)) {
    throw bad_input("--build-dir {} is outside the source. Give it relative to the top of the repository.",
                    request.build_folder);
  }
  SearchRange range = history_between(request.repository, ends);
  const std::vector<Words> build =
      request.build_command.empty() ? cmake_commands(request, backend)
                                    : std::vector<Words>(1, in_system_shell(request.build_command, folder));
  range.prepare = [=, candidates = range.candidates](size_t candidate,
                                                     CheckRequest& check) -> std::optional<std::string> {
    const std::string& commit = candidates[candidate].name;
    const fs::path log = source.parent_path() / "builds" / (commit + ".log");
    check_out(fs::absolute(request.repository), source, commit);
    if (const auto ending = run_build(build, source, log)) {
      return fmt::format("its build {}. See {}.", *ending, log.string());
    }
    return use_build((source / request.build_folder).string(), check);
  };
  return range;
}

}  // namespace gfxcheck::bisect
