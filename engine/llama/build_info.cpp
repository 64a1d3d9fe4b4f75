#include "engine/llama/build_info.hpp"

#include <algorithm>
#include <thread>

#include <re2/re2.h>

#include "engine/child/connection.hpp"
#include "engine/llama/known_names.hpp"
#include "engine/llama/llama_engine.hpp"
#include "engine/llama/tap_command.hpp"
#include "host/rocm.hpp"
#include "host/runtime.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

Command survey_command(const Launcher& launcher) {
  // The server reads its flags and starts its back ends before it looks for the model.
  Command command = launcher.command({"--model", "/dev/null", "--host", "127.0.0.1", "--port", "0"});
  command.environment.emplace(child::survey_variable, "1");
  return with_tap(command, launcher.build());
}

class InfoReader {
public:
  explicit InfoReader(const Launcher& launcher)
      : launcher_(launcher),
        info_{.label = launcher.label(),
              .capabilities = llama_capabilities,
              .sha256 = launcher.build().sha256,
              .no_gpu_remedy =
                  "It would run on the CPU. Check that the build has a GPU back end, and that the driver is "
                  "installed.",
              .variables = result_changing_variables(launcher.environment())} {
    info_.variables.erase("GGML_NO_BACKTRACE");
    if (const auto chosen = info_.variables.find("GGML_VK_VISIBLE_DEVICES");
        chosen != info_.variables.end()) {
      info_.chosen_vulkan_devices = chosen->second;
    }
  }

  BuildInfo run() && {
    std::string obstacle = launcher_.build().tap_obstacle->text();
    obstacle = obstacle.empty() ? known_tap_obstacle(launcher_.build()) : obstacle;
    if (launcher_.environment().contains("GFXCHECK_NO_TAP")) {
      obstacle = "GFXCHECK_NO_TAP is set";
    }
    info_.failure = launcher_.help_failure();
    if (!info_.failure && obstacle.empty()) {
      obstacle = ask_tap();
    }
    launcher_.build().tap_obstacle->set(obstacle);
    if (!info_.failure && !obstacle.empty()) {
      list_devices();
    }
    return {info_, splits_rows_};
  }

private:
  // Returns why the tap can't get in, if so.
  std::string ask_tap() {
    child::Connection tap(survey_command(launcher_), launcher_.timeout());
    const auto lines = tap.read_lines();
    info_.log = tap.process().log();
    refuse_bad_flags();
    if (lines) {
      read_survey(*lines);
      return "";
    }
    const std::optional<Exit> exit = tap.process().watched().exit();
    if (!exit || exit->kind != Exit::Kind::status) {
      info_.failure = tap.process().failure();
      return "";
    }
    if (std::string call; RE2::PartialMatch(info_.log, R"(gfxcheck tap: this build has no (\w+))", &call)) {
      return fmt::format("the build has no {}, which gfxcheck calls to read logits directly", call);
    }
    return "gfxcheck's library got no call from the build, as happens when a build is static";
  }

  void refuse_bad_flags() const {
    std::string complaint;
    if (!launcher_.flags().words().empty() &&
        RE2::PartialMatch(info_.log, R"((?m)^(error(?:: invalid argument| while handling argument).*)$)",
                          &complaint)) {
      throw bad_input("{} does not take your engine flags ({}). See its llama-server --help.", info_.label,
                      complaint);
    }
  }

  void read_survey(const std::vector<child::Connection::Line>& lines) {
    splits_rows_ = false;
    for (const child::Connection::Line& line : lines) {
      if (line[0] == "library" && fs::path(line[1]).is_absolute() && !line[1].ends_with(GFXCHECK_TAP_NAME)) {
        add_library(line[1]);
      }
      // Type 2 once meant an accelerator such as BLAS, which has no memory, and now an integrated GPU.
      const bool integrated = line[2] == "2" && line[3] != "0";
      if (line[0] == "device" && (line[2] == "1" || integrated)) {
        info_.devices.push_back({line[1], line[5], integrated, "", std::stoull(line[4])});
      }
      if (line[0] == "splits-rows") {
        splits_rows_ = true;
      }
    }
  }

  void add_library(const fs::path& library) {
    info_.libraries.push_back(library.string());
    const bool is_foreign = is_llama_library(library) &&
                            std::ranges::none_of(launcher_.build().libraries, [&](const fs::path& own) {
                              std::error_code absent;
                              return fs::equivalent(own, library, absent);
                            });
    const std::string stem = library_stem(library.filename().string());
    if (is_foreign && (stem == "llama" || stem == "ggml-base")) {
      info_.failure = {
          Failure::Kind::harness,
          fmt::format("loads {}, which is not part of the build that you gave. Take that folder off {}",
                      library.string(), os.library_path),
          info_.log};
    } else if (is_foreign) {
      // ggml also takes back ends from the working folder, and from a folder that is fixed when it is built.
      info_.blind_spots.push_back(
          fmt::format("It loaded {}, which is outside the build that you gave. The build's digest does not "
                      "cover that file.",
                      library.string()));
    }
  }

  void list_devices() {
    child::EngineProcess process(launcher_.command({"--list-devices"}), launcher_.timeout());
    // It loads its back ends, and starting one takes far longer than this pause.
    std::set<fs::path> libraries;
    for (; process.watched().alive(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      libraries.merge(process.watched().libraries());
    }
    const std::optional<Exit> exit = process.watched().exit();
    info_.log = process.log();
    refuse_bad_flags();
    if (!exit || !exit->succeeded()) {
      info_.failure = process.failure();
      return;
    }
    info_.libraries_sampled = true;
    for (const fs::path& library : libraries) {
      add_library(library);
    }
    for (const std::string& line : split(info_.log, "\r\n")) {
      static const RE2 listed(R"(  (\w+): (.*) \([1-9]\d* MiB, (\d+) MiB free\))");
      if (Device device;
          RE2::FullMatch(line, listed, &device.name, &device.description, &device.free_bytes)) {
        device.free_bytes <<= 20U;
        info_.devices.push_back(device);
      }
    }
  }

  const Launcher& launcher_;
  EngineInfo info_;
  std::optional<bool> splits_rows_;
};

}  // namespace

BuildInfo read_build_info(const Launcher& launcher) {
  return InfoReader(launcher).run();
}

std::set<MissingKernel> read_missing_kernels(const Launcher& launcher) {
  Words ids;
  for (const Format& format : all_formats()) {
    // ggml aborts on an id that it does not know.
    if (format.is_optional_for_experts && !lacks_format(launcher.build(), format)) {
      ids.push_back(std::to_string(format.id));
    }
  }
  Command command = survey_command(launcher);
  command.environment[child::formats_variable] = join(ids, " ");
  std::set<MissingKernel> missing;
  for (const child::Connection::Line& line :
       child::Connection(command, launcher.timeout()).read_lines().value_or(std::vector<Words>())) {
    if (line[0] == "no-kernels") {
      missing.insert({line.at(1), static_cast<uint32_t>(std::stoul(line.at(2))), line.at(3) == "experts"});
    }
  }
  return missing;
}

}  // namespace gfxcheck::llama
