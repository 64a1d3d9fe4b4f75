#include <algorithm>
#include <functional>
#include <set>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/posting.hpp"
#include "cli/usage.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "validation/engine_machine.hpp"

namespace gfxcheck::cli {
namespace {

constexpr const char* suites = "quick|standard|soak";

Usage usage_of(const CLI::App& app) {
  Usage usage{.name = app.get_name(), .summary = app.get_description(), .footer = app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    const bool is_named = !option->get_lnames().empty();
    usage.options.push_back({.flag = is_named ? "--" + option->get_lnames().front() : "",
                             .value = option->get_items_expected_max() > 0 ? option->get_type_name() : "",
                             .help = option->get_description()});
  }
  for (const CLI::App* command : app.get_subcommands([](const CLI::App*) { return true; })) {
    usage.commands.push_back(usage_of(*command));
  }
  return usage;
}

// The parser would say only that a command is required.
void require_command(const Usage& program, const Words& words) {
  std::string name = program.name;
  const Usage* group = &program;
  for (auto word = words.begin(); !group->commands.empty(); ++word) {
    if (word != words.end() && word->starts_with('-')) {
      return;
    }
    const auto named =
        word == words.end() ? group->commands.end() : std::ranges::find(group->commands, *word, &Usage::name);
    if (named == group->commands.end()) {
      Words names(group->commands.size());
      std::ranges::transform(group->commands, names.begin(), &Usage::name);
      throw bad_input(
          "{}. Use one of {}, or see {} --help.",
          word == words.end() ? "a command is missing" : fmt::format("\"{}\" is no command", *word),
          join(names, ", "), name);
    }
    group = &*named;
    name += " " + group->name;
  }
}

class Program {
public:
  Program() {
    matrix_.webhook = take_webhook();
    app_.set_version_flag("--version", "gfxcheck " + program_version());
    app_.require_subcommand(1);
    app_.allow_windows_style_options(false);
    app_.footer(
        "Example: gfxcheck check\nEach command has its own --help.\n"
        "Exit status: 0 pass, 1 a fault was found, 2 wrong usage or unreadable input, 125 no verdict.");
    add_check();
    add_locate();
    add_compare();
    add_bisect();
    add_bench();
    add_matrix();
    add_gate();
    add_dashboard();
    add_submit();
    add_serve();
    add_audit();
    add_explain();
    add_doctor();
    add_golden();
    add_generate();
  }

  ExitCode run(Words words) {
    const Usage usage = usage_of(app_);
    // These three are for the build, for gfxcheck itself and for the shells' completion scripts.
    if (words == Words{"manual-page"}) {
      fmt::print("{}", manual_page(usage));
      return ExitCode::pass;
    }
    if (words == Words{answering_command}) {
      answer_parent();
      return ExitCode::pass;
    }
    if (!words.empty() && words.front() == "complete") {
      for (const std::string& word : completions(usage, {words.begin() + 1, words.end()})) {
        fmt::print("{}\n", word);
      }
      return ExitCode::pass;
    }
    if (!words.empty() && words.front() == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    require_command(usage, words);
    // The parser never sees the engine's flags, so it can't take one for ours.
    const std::set<std::string> with_engine_flags{"check", "bench", "locate", "bisect"};
    if (const auto dashes = std::ranges::find(words, "--");
        !words.empty() && with_engine_flags.contains(words.front())) {
      check_.request.engine_flags.assign(dashes == words.end() ? dashes : dashes + 1, words.end());
      words.erase(dashes, words.end());
      check_.command_line = words;
    }
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) {
        throw bad_input("{}. See {} --help.", error.what(), command_named());
      }
      app_.exit(error);
      return ExitCode::pass;
    }
    return action_();
  }

private:
  std::string command_named() const {
    std::string name = app_.get_name();
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      name += " " + app->get_name();
    }
    return name;
  }

  template <class Arguments>
  CLI::App& command(CLI::App& parent, const std::string& name, const std::string& summary,
                    const std::string& example, Arguments& arguments, ExitCode (*action)(const Arguments&)) {
    CLI::App& added = *parent.add_subcommand(name, summary);
    added.footer("Example: gfxcheck " + example);
    added.add_flag("--json", arguments.json, "Print one JSON document and nothing else");
    added.callback(
        [this, &arguments, action] { action_ = [&arguments, action] { return action(arguments); }; });
    return added;
  }

  template <class T>
  static CLI::Option* option(CLI::App& app, const std::string& name, const std::string& type, T& value,
                             const std::string& help) {
    return app.add_option(name, value, help)->type_name(type);
  }

  static void add_runtime(CLI::App& app, RuntimeArguments& runtime) {
    option(app, "--driver", "ICD.json", runtime.driver, "The Vulkan driver to use");
    option(app, "--rocm", "DIR", runtime.rocm, "The ROCm install to use");
    option(app, "--env", "K=V", runtime.variables, "A variable to set");
  }

  static void add_timeout(CLI::App& app, double& seconds, const std::string& who) {
    option(app, "--timeout", "SECONDS", seconds,
           fmt::format("How long {} may do nothing. The default is {}", who, seconds))
        ->check(CLI::Range(0.1, 1e6).description(""));
  }

  static void add_software(CLI::App& app, bool& allowed) {
    app.add_flag("--allow-software", allowed, "Let a software Vulkan driver stand in for a GPU");
  }

  void add_check() {
    CLI::App& app =
        command(app_, "check", "Check that an engine computes the right logits on a GPU",
                "check --engine ./llama-b11669 --model qwen3.gguf -- --flash-attn on", check_, check);
    add_suite_options(app);
    add_personal_options(app);
    app.add_flag("--list", check_.lists, "Show the cases, and run none");
    app.add_flag("--margins", check_.shows_margins, "Show the share of its limit that each case used");
    app.add_flag("--for-bisect", check_.for_bisect, "Exit with 125 if the build is unusable");
  }

  void add_personal_options(CLI::App& app) {
    CLI::Option* prompt =
        app.add_option_function<std::string>(
               "--prompt", [this](const std::string& text) { check_.prompt = text; },
               "Your own text for each --model to answer. Your llama.cpp command line may follow --")
            ->type_name("TEXT");
    option(app, "--prompt-file", "FILE", check_.prompt_file, "The same, from a file")->excludes(prompt);
    option(app, "--op", "NAME", check_.request.operations,
           "Only cases that reach this ggml operation, such as MUL_MAT_ID or MUL_MAT:q4_K");
  }

  void add_compare() {
    CLI::App& app = command(app_, "compare", "Show what newly fails, and what moved, between two checks",
                            "compare gfxcheck-out/0001 gfxcheck-out/0002", compare_, compare);
    option(app, "first", "REPORT", compare_.first, "The earlier report.json, or its folder")->required();
    option(app, "second", "REPORT", compare_.second, "The later one. A new failure in it gives the status 1")
        ->required();
  }

  void add_suite_options(CLI::App& app) {
    add_engine_options(app, "to check, besides the canaries");
    option(app, "--suite", suites, check_.request.suite, "The default is quick");
    option(app, "--jobs", "N", check_.request.jobs,
           "Engine processes at once. The default is as many as the cores and the free memory allow")
        ->check(CLI::Range(1, 1024).description(""));
  }

  void add_locate() {
    CLI::App& app =
        command(app_, "locate", "Find a failure's smallest set-up, first wrong operation and likely culprit",
                "locate gfxcheck-out/0007", check_, locate);
    add_suite_options(app);
    add_personal_options(app);
    CLI::Option* report =
        option(app, "report", "REPORT", check_.report,
               "A check of yours to go on from. Without it, the options say what to check first");
    for (const char* recorded : {"--server", "--device", "--driver", "--rocm", "--env", "--wrapper",
                                 "--model", "--seed", "--suite", "--prompt", "--prompt-file", "--op"}) {
      report->excludes(recorded);
    }
    option(app, "--other-driver", "ICD.json", check_.other_drivers,
           "A second Vulkan driver to try the build on. The default is those that are installed");
    option(app, "--other-rocm", "DIR", check_.other_rocms, "A second ROCm install to try the build on");
    app.add_flag("--brief", check_.brief, "Find only the smallest set-up and the operation");
  }

  void add_bisect() {
    CLI::App& app =
        command(app_, "bisect", "Find the first build, commit, driver or ROCm with a fault",
                "bisect --repo ~/llama.cpp --good b8224 --bad b9222 --only odd-f32/prompt", check_, bisect);
    BisectRequest& request = check_.bisection;
    option(app, "--builds", "OLDEST ... NEWEST", request.builds, "Folders, archives or URLs");
    option(app, "--drivers", "OLDEST ... NEWEST", request.drivers, "Vulkan drivers' manifests");
    option(app, "--rocms", "OLDEST ... NEWEST", request.rocms, "ROCm installs");
    option(app, "--releases", "OWNER/REPO", request.releases, "A GitHub repository's prebuilt releases");
    option(app, "--asset", "GLOB", request.asset, "Which file of each release. The default follows --device");
    option(app, "--repo", "DIR", request.repository,
           "A git repository. With --releases, only the last stretch is compiled");
    option(app, "--good", "REV", request.good, "A tag or revision without the fault");
    option(app, "--bad", "REV", request.bad, "A tag or revision with it");
    CLI::Option* build =
        option(app, "--build", "COMMAND", request.build_command, "Builds a commit, in place of CMake");
    option(app, "--cmake", "OPTION", request.cmake_options,
           "An option for CMake, as in --cmake=-DGGML_HIP=ON")
        ->excludes(build);
    option(app, "--build-dir", "DIR", request.build_folder,
           "Where in the source the build goes. The default is build");
    option(app, "--fault", "CLASS", request.fault, "The class to look for, such as non-finite or slow");
    app.add_flag("--find-fix", request.finds_fix, "Find the first good one after a bad one");
    option(app, "--confidence", "SHARE", request.confidence,
           "For a fault that comes and goes. The default is 0.95")
        ->check(CLI::Range(0.5, 0.9999).description(""));
    add_suite_options(app);
  }

  void add_bench() {
    CLI::App& app = command(app_, "bench", "Measure an engine's speed, and check the logits of what is timed",
                            "bench --engine ./my-fork --against ./llama-b11669", check_, bench);
    add_engine_options(app, "to time, in place of the generated ones");
    app.add_flag("--for-bisect", check_.for_bisect, "Exit with 125 if the build is unusable");
    option(app, "--against", "ENGINE", check_.request.against, "Another build, or builtin, to compare with")
        ->excludes("--server");
    option(app, "--depths", "N,...", check_.request.depths,
           "Tokens in the cache before the prompt. The default is 0, and three depths with --against")
        ->delimiter(',')
        ->check(CLI::Range(0, 1 << 17).description(""));
    option(app, "--rounds", "N", check_.request.rounds,
           "Fresh processes to time. The default is 3, and 8 with --against")
        ->check(CLI::Range(2, 1000).description(""));
  }

  void add_engine_options(CLI::App& app, const std::string& model_use) {
    CLI::Option* engine =
        option(app, "--engine", "NAME|PATH|URL", check_.request.engine,
               "A llama.cpp build: its folder, program or archive. Or the one inside ollama, "
               "lmstudio or lemonade. The default is builtin, gfxcheck's own engine. An archive "
               "or URL may end in #sha256=DIGEST");
    CLI::Option* server = option(app, "--server", "URL", check_.request.server,
                                 "A running OpenAI-compatible server. It needs --model");
    server->excludes(engine);
    option(app, "--device", "NAME,...", check_.request.devices,
           "Such as Vulkan0, ROCm0 or CPU. The default is the engine's GPUs")
        ->delimiter(',');
    add_runtime(app, check_.runtime);
    option(app, "--wrapper", "WORD ...", check_.runtime.wrapper,
           "A command that starts the engine in a container, a sandbox or an emulator. Put it in quotes if "
           "it has flags");
    add_software(app, check_.request.allow_software);
    app.add_flag("--emulated", check_.request.is_emulated,
                 "Record that the GPU is an emulator, so that the result does not count as hardware");
    option(app, "--policy", "FILE", check_.request.policy, "A project's release rules, as for audit");
    for (const char* local : {"--device", "--driver", "--rocm", "--env", "--wrapper", "--allow-software",
                              "--emulated", "--policy"}) {
      server->excludes(local);
    }
    option(app, "--model", "FILE", check_.request.models,
           "A GGUF file, its URL or an Ollama model " + model_use);
    option(app, "--only", "GLOB", check_.request.only, "Run only the cases whose MODEL/SCENARIO matches");
    option(app, "--seed", "N", check_.request.seed, "Use other canaries of the same shapes");
    option(app, "--reference", "ENGINE", check_.request.reference,
           "A trusted llama.cpp build, for models that the built-in reference lacks");
    option(app, "--golden", "FILE", check_.request.goldens, "A golden made elsewhere, for a --model");
    add_timeout(app, check_.request.timeout, "an engine");
    option(app, "--out", "DIR", check_.out,
           "The folder for report.json and logs. The default is a new one in gfxcheck-out");
  }

  void add_matrix_file(CLI::App& app) {
    option(app, "file", "FILE", matrix_.file, "The matrix file")->required();
    option(app, "--engine", "GLOB", matrix_.engines, "Only these engines of the file. Give it again for more")
        ->allow_extra_args(false);
    option(app, "--pin", "ENGINE=TAG|PATH|URL", matrix_.pins,
           "Which release an engine is, or another build or folder of archives for it. ENGINE may be a glob")
        ->allow_extra_args(false);
  }

  void add_summaries(CLI::App& app) {
    option(app, "--markdown", "FILE", matrix_.markdown, "Also write the answer as Markdown");
    option(app, "--junit", "FILE", matrix_.junit, "Also write it as JUnit XML");
  }

  void add_matrix() {
    CLI::App& group =
        *app_.add_subcommand("matrix", "Plan or run a matrix of engines, targets, drivers and models");
    group.require_subcommand(1);
    group.footer("Example: gfxcheck matrix run matrix.json");
    CLI::App& plan = command(group, "plan", "List the cells, and where each would run",
                             "matrix plan matrix.json", matrix_, matrix_plan);
    CLI::App& run = command(group, "run", "Run the cells that this machine can, or go on with them",
                            "matrix run matrix.json --bisect", matrix_, matrix_run);
    CLI::App& history = command(group, "history", "Tell new failures from old, fixed and flaky ones",
                                "matrix history matrix.json reports --bisect", matrix_, matrix_history);
    CLI::App& prune = command(group, "prune", "Remove old runs that no gate and no open failure needs",
                              "matrix prune matrix.json reports --keep 30 --yes", matrix_, matrix_prune);
    for (CLI::App* app : {&plan, &run, &history, &prune}) {
      add_matrix_file(*app);
      option(*app, "--cell", "ID,...", matrix_.cells, "Only these cells. Globs will do")
          ->delimiter(',')
          ->allow_extra_args(false);
    }
    option(plan, "--for", "github|ctest|ctest-resources", matrix_.consumer, "Print what that system reads")
        ->check(CLI::IsMember({"github", "ctest", "ctest-resources"}).description(""))
        ->excludes("--json");
    option(run, "--out", "DIR", matrix_.out,
           "The folder for the reports. The default is a new one in gfxcheck-out");
    option(run, "--suite", suites, matrix_.run.suite, "In place of the file's");
    plan.add_flag("--for-gate", matrix_.run.for_gate, "Only the cells that the gate requires");
    run.add_flag("--for-gate", matrix_.run.for_gate,
                 "Only the cells that the gate requires, with those suites")
        ->excludes("--suite");
    run.add_flag("--again", matrix_.run.again, "Also run the cells that --out already has a verdict for");
    run.add_flag("--slurm", matrix_.slurm, "Run the cells as Slurm job arrays, and wait for them");
    option(run, "--history", "REPORTS", matrix_.reports, "Earlier reports to compare with")
        ->allow_extra_args(false);
    add_summaries(run);
    option(history, "reports", "REPORTS", matrix_.reports, "Reports, or folders that hold them")->required();
    option(history, "--index", "FILE", matrix_.index, "The SQLite index. The default is in the first folder");
    option(history, "--markdown", "FILE", matrix_.markdown, "Also write the answer as Markdown");
    option(history, "--for", "github", matrix_.consumer, "Print the jobs that would bisect the new failures")
        ->check(CLI::IsMember({"github"}).description(""))
        ->excludes("--json");
    option(history, "--post", "NIGHT", matrix_.night,
           "Post the news of the reports in this folder to GFXCHECK_WEBHOOK, if that is set")
        ->check(CLI::ExistingDirectory.description(""));
    option(prune, "reports", "REPORTS", matrix_.reports, "Folders that hold reports")->required();
    option(
        prune, "--keep", "N", matrix_.runs_to_keep,
        fmt::format("How many of each cell's latest runs to keep. The default is {}", matrix_.runs_to_keep))
        ->check(CLI::Range(1, 1'000'000).description(""));
    prune.add_flag("--yes", matrix_.yes, "Remove them. Without this, it only shows them");
    for (CLI::App* app : {&run, &history}) {
      app->add_flag("--bisect", matrix_.bisects, "Bisect each new failure, on this machine");
    }
  }

  void add_gate() {
    CLI::App& app = command(app_, "gate", "Decide from a matrix's reports whether its builds may be released",
                            "gate matrix.json reports --engine candidate", matrix_, gate);
    add_matrix_file(app);
    option(app, "reports", "REPORTS", matrix_.reports, "Reports, or folders that hold them")->required();
    add_summaries(app);
  }

  static void add_ship_gate(CLI::App& app, MatrixArguments& matrix) {
    CLI::Option* file =
        option(app, "--matrix", "FILE", matrix.file, "The matrix file whose gate answers \"can we ship?\"");
    option(app, "--engine", "GLOB", matrix.engines, "Ask that only of these engines of the file")
        ->allow_extra_args(false)
        ->needs(file);
    option(app, "--pin", "ENGINE=TAG|PATH|URL", matrix.pins, "Ask that of this release or build of an engine")
        ->allow_extra_args(false)
        ->needs(file);
  }

  void add_dashboard() {
    CLI::App& app = command(app_, "dashboard", "Write a static site from reports",
                            "dashboard gfxcheck-out --out site --matrix matrix.json", dashboard_, dashboard);
    option(app, "reports", "REPORTS", dashboard_.reports, "Reports, or folders that hold them")->required();
    option(app, "--out", "DIR", dashboard_.out, "The folder for the site")->required();
    add_ship_gate(app, dashboard_.matrix);
  }

  void add_submit() {
    CLI::App& app = command(app_, "submit", "Show a report with private details removed, and share it",
                            "submit gfxcheck-out/0007/report.json --markdown bug.md", submit_, submit);
    option(app, "report", "REPORT", submit_.reports, "Reports, or folders that hold them")->required();
    CLI::Option* markdown = option(app, "--markdown", "FILE", submit_.markdown,
                                   "Write it with the fields of llama.cpp's bug form");
    CLI::Option* file =
        option(app, "--file", "DIR", submit_.folder, "Write it there, for a reports repository");
    CLI::Option* to = option(app, "--to", "URL", submit_.collector,
                             "Post it to a collector, once you say yes. A runner gives GFXCHECK_TOKEN")
                          ->excludes(file);
    app.add_flag("--with-prompt", submit_.with_prompt,
                 "Keep your own prompt, and what the model wrote after it");
    app.add_flag("--yes", submit_.yes, "Send it without asking");
    app.add_flag("--verify", submit_.verifies, "Only check that these files are as --file wrote them")
        ->excludes(markdown, file, to);
  }

  void add_serve() {
    CLI::App& app = command(app_, "serve", "Collect reports over HTTP, and serve their dashboard",
                            "serve --database reports.sqlite --token-file tokens", serve_, serve);
    option(app, "--database", "FILE", serve_.database, "The default is " + serve_.database);
    option(app, "--host", "ADDRESS", serve_.address,
           "The address to listen on. The default is " + serve_.address);
    option(app, "--port", "N", serve_.port,
           fmt::format("The default is {}, and 0 is any that is free", serve_.port));
    option(app, "--token-file", "FILE", serve_.token_file,
           "The runners' tokens, one to a line. The default is GFXCHECK_TOKEN");
    option(app, "--rate", "N", serve_.rate,
           fmt::format("Uploads a minute from one address with no token. The default is {}", serve_.rate))
        ->check(CLI::NonNegativeNumber.description(""));
    option(app, "--max-mb", "N", serve_.megabytes,
           fmt::format("The largest report. The default is {}", serve_.megabytes))
        ->check(CLI::Range(0.01, 16.0).description(""));
    option(app, "--max-storage-mb", "N", serve_.storage_megabytes,
           fmt::format("The most that the database may hold. The default is {}", serve_.storage_megabytes))
        ->check(CLI::Range(0.01, 1e9).description(""));
    app.add_flag("--behind-proxy", serve_.behind_proxy, "Take a sender's address from X-Forwarded-For");
    option(app, "--remove", "ID", serve_.removals,
           "Remove these reports for good, and end. A running collector follows");
    add_ship_gate(app, serve_.matrix);
  }

  void add_audit() {
    CLI::App& app =
        command(app_, "audit", "Tell from a HIP build's files, with no GPU, which GPUs it will run on",
                "audit llama-b11669-bin-win-hip-x64.zip --gfx gfx1201,gfx110X", audit_, audit_files);
    option(app, "inputs", "FILE|DIR|ARCHIVE", audit_.inputs,
           "Libraries, folders or release archives, for Linux or Windows")
        ->required();
    option(app, "--gfx", "TARGET,...", audit_.targets,
           "Targets or families. The default is this machine's GPUs, else all that it holds")
        ->delimiter(',')
        ->allow_extra_args(false);
    option(app, "--policy", "FILE", audit_.policy, "A project's release rules");
    option(app, "--rocm", "DIR", audit_.rocm, "The ROCm install that it will run with");
  }

  void add_explain() {
    CLI::App& app = command(app_, "explain", "Name the fault that a log shows, and what to do next",
                            "explain ollama.log", explain_, explain);
    option(app, "log", "LOG|-", explain_.log,
           "From llama.cpp, Ollama, KoboldCpp, Lemonade or dmesg. - is standard input")
        ->required();
  }

  void add_doctor() {
    CLI::App& app =
        command(app_, "doctor", "List this machine's GPUs, drivers and ROCm installs, and what is amiss",
                "doctor", doctor_, doctor);
    add_runtime(app, doctor_.runtime);
    add_timeout(app, doctor_.timeout, "a driver");
  }

  void add_golden() {
    CLI::App& group =
        *app_.add_subcommand("golden", "Make, show or verify the files that hold a model's right logits");
    group.require_subcommand(1);
    group.footer("Example: gfxcheck golden make --model qwen3.gguf --out qwen3.golden");
    CLI::App& make =
        command(group, "make", "Make a model's golden, or with no --model those of a suite's canaries",
                "golden make --model qwen3.gguf --out qwen3.golden", golden_, make_golden);
    CLI::Option* model = option(make, "--model", "FILE", golden_.model, "A GGUF file or an Ollama model");
    option(make, "--suite", suites, golden_.suite, "The suite that it must serve. The default is quick");
    option(make, "--seed", "N", golden_.seed, "Use other canaries of the same shapes")->excludes(model);
    option(make, "--out", "FILE", golden_.out, "Where to put a copy. The golden also stays in the cache")
        ->needs(model);
    CLI::App& show =
        command(group, "show", "Describe a golden", "golden show qwen3.golden", golden_, show_golden);
    CLI::App& verify =
        command(group, "verify", "Check a golden's checksum, and with --model compute it again",
                "golden verify qwen3.golden --model qwen3.gguf", golden_, verify_golden);
    option(verify, "--model", "FILE", golden_.model, "The model that it was made from");
    for (CLI::App* app : {&show, &verify}) {
      option(*app, "golden", "FILE", golden_.golden, "The golden")->required();
    }
    for (CLI::App* app : {&make, &verify}) {
      option(*app, "--reference", "ENGINE", golden_.reference,
             "A trusted llama.cpp build, for a model that the built-in reference lacks");
    }
  }

  void add_generate() {
    CLI::App& app = command(app_, "generate", "Continue a prompt greedily with the built-in engine",
                            "generate --model qwen3.gguf --prompt 'Once upon a time'", generate_, generate);
    option(app, "--model", "FILE", generate_.model, "A GGUF file or an Ollama model")->required();
    option(app, "--prompt", "TEXT", generate_.prompt, "The text to continue")->required();
    option(app, "--device", "NAME", generate_.device, "CPU (the default), or such as Vulkan0 or ROCm0");
    add_runtime(app, generate_.runtime);
    add_software(app, generate_.allow_software);
    option(app, "--tokens", "N", generate_.tokens, "The most tokens to write. The default is 64")
        ->check(CLI::Range(1, 1 << 20).description(""));
  }

  CLI::App app_{"Checks that LLM inference on a GPU computes the right thing.", "gfxcheck"};
  std::function<ExitCode()> action_;
  CheckArguments check_;
  CompareArguments compare_;
  MatrixArguments matrix_;
  DashboardArguments dashboard_;
  SubmitArguments submit_;
  ServeArguments serve_;
  AuditArguments audit_;
  ExplainArguments explain_;
  DoctorArguments doctor_;
  GoldenArguments golden_;
  GenerateArguments generate_;
};

}  // namespace

ExitCode run_command_line(const Words& words) {
  return Program().run(words);
}

}  // namespace gfxcheck::cli
