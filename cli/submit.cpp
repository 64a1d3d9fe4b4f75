#include <iostream>

#include "cli/commands.hpp"
#include "dashboards/sharing/admission.hpp"
#include "dashboards/sharing/bug_report.hpp"
#include "dashboards/sharing/submission.hpp"
#include "dashboards/terminal_lines.hpp"
#include "report/json_values.hpp"
#include "report/report_json.hpp"
#include "support/text.hpp"

namespace gfxcheck::cli {
namespace {

void tell(const std::string& line) {
  fmt::print(stderr, "{}\n", printable(line));
}

// In the usual place, locate and bisect have folders beside the check's.
Causes causes_near(const Words& places) {
  Words folders;
  for (const std::string& place : places) {
    const fs::path folder =
        fs::is_directory(place) ? fs::canonical(place) : fs::canonical(place).parent_path();
    if (folder.parent_path().filename() == default_out_folder) {
      folders.push_back(folder.parent_path().string());
    } else if (fs::is_directory(place) || fs::exists(folder / "logs")) {
      folders.push_back(folder.string());
    }
  }
  return Causes(find_reports(folders));
}

std::vector<Submission> prepare(const Words& places, Sharing sharing) {
  std::vector<fs::path> files = find_reports(places).files;
  // A folder holds other JSON too. A file that is named must be a report.
  std::erase_if(files, [&](const fs::path& file) {
    return std::ranges::none_of(places, [&](const fs::path& place) { return fs::equivalent(place, file); }) &&
           !load_report(file);
  });
  if (files.empty()) {
    throw bad_input("there is no report in {}. Run gfxcheck check first.", join(places, ", "));
  }
  const Causes causes = causes_near(places);
  std::vector<Submission> submissions;
  submissions.reserve(files.size());
  for (const fs::path& file : files) {
    submissions.push_back(prepare_submission(file, causes, sharing));
  }
  return submissions;
}

void tell_removals(const std::vector<Submission>& submissions) {
  Removals all;
  for (const Submission& submission : submissions) {
    for (const auto& [kind, count] : submission.removed) {
      all[kind] += count;
    }
  }
  Lines parts;
  for (const auto& [kind, count] : all) {
    parts.push_back(fmt::format("<{}> in {}", kind, counted(count, "place")));
  }
  tell(parts.empty() ? "Nothing private was found."
                     : fmt::format("Private details became {}. The names of files and models are kept.",
                                   join(parts, ", ")));
}

void require_yes(const SubmitArguments& arguments) {
  fmt::print(stderr, "Send exactly that to {}, where anyone may read it? [y/N] ",
             printable(arguments.collector));
  std::string answer;
  std::getline(std::cin, answer);
  if (answer = lower_case(trim(answer)); answer != "y" && answer != "yes") {
    tell("");
    throw bad_input("nothing was sent. Answer yes, or give --yes.");
  }
}

Json deliver(const Submission& submission, const SubmitArguments& arguments, const std::string& token) {
  Json done{{"id", submission.id}, {"removed", submission.removed}, {"report", Json::parse(submission.text)}};
  if (!arguments.markdown.empty()) {
    write_file(arguments.markdown,
               bytes_of(bug_report(ReportFile::parse(submission.text, submission.id).value())));
    tell(fmt::format("Wrote {}. Add your own description, and paste it into llama.cpp's bug form.",
                     arguments.markdown));
  }
  if (!arguments.folder.empty()) {
    const fs::path file = fs::path(arguments.folder) / submission.file_name();
    write_file(file, bytes_of(submission.text));
    done["file"] = file.string();
    tell(fmt::format("Wrote {}. Read it, and add it to the reports repository by pull request.",
                     file.string()));
  }
  if (!arguments.collector.empty()) {
    const Receipt receipt = post_submission(submission, arguments.collector, token);
    done.update({{"url", receipt.url}, {"origin", receipt.origin}, {"duplicate", receipt.duplicate}});
    tell(fmt::format("{}: {}", receipt.duplicate ? "The collector has it already" : "Sent", receipt.url));
    if (done["report"]["origin"] == runner_origin && receipt.origin != runner_origin) {
      throw bad_input(
          "the collector does not know GFXCHECK_TOKEN, and took that as a community report. Correct the "
          "token, and send it again.");
    }
  }
  return done;
}

// In a folder, every JSON file must be a submission. Other files, such as a README, may lie beside them.
Words files_to_verify(const Words& places) {
  Words files;
  for (const std::string& place : places) {
    if (fs::is_symlink(place) || !fs::is_directory(place)) {
      files.push_back(place);
      continue;
    }
    for (const fs::path& entry : list_folder(place)) {
      const bool is_hidden = entry.filename().string().starts_with('.');
      if (lower_case(entry.extension().string()) == ".json" || (fs::is_directory(entry) && !is_hidden)) {
        std::ranges::move(files_to_verify({entry.string()}), std::back_inserter(files));
      }
    }
  }
  return files;
}

ExitCode verify(const SubmitArguments& arguments) {
  const Words files = files_to_verify(arguments.reports);
  if (files.empty()) {
    throw bad_input("there is no report in {}. Write one with gfxcheck submit --file.",
                    join(arguments.reports, ", "));
  }
  std::ranges::for_each(files, verify_submission);
  fmt::print("{}", arguments.json ? json_text({{"format", 1}, {"command", "submit"}, {"verified", files}})
                                  : counted(files.size(), "report") + " may be added.\n");
  return ExitCode::pass;
}

}  // namespace

ExitCode submit(const SubmitArguments& arguments) {
  if (arguments.verifies) {
    return verify(arguments);
  }
  const bool sends = !arguments.collector.empty();
  const std::string token = sends ? trim(environment_variable("GFXCHECK_TOKEN").value_or("")) : "";
  if (sends) {
    require_collector_url(arguments.collector, !token.empty());
  }
  if (sends && arguments.json && !arguments.yes) {
    throw bad_input(
        "with --json there is no asking before it sends. Look at it without --to, then give --yes.");
  }
  const std::vector<Submission> submissions =
      prepare(arguments.reports, {!token.empty(), arguments.with_prompt});
  if (!arguments.markdown.empty() && submissions.size() > 1) {
    throw bad_input("--markdown is for one report, and there are {}. Name one.", submissions.size());
  }
  const bool only_shows = !sends && arguments.markdown.empty() && arguments.folder.empty();
  if (!arguments.json && (only_shows || (sends && !arguments.yes))) {
    std::ranges::for_each(submissions, [](const Submission& each) { fmt::print("{}", each.text); });
    static_cast<void>(std::fflush(stdout));
  }
  tell_removals(submissions);
  if (only_shows) {
    tell(
        "That is all that would be shared. Nothing was sent. To share it, add --markdown FILE, --file DIR or "
        "--to URL.");
  } else if (sends && !arguments.yes) {
    require_yes(arguments);
  }
  Json delivered = Json::array();
  for (const Submission& submission : submissions) {
    delivered.push_back(deliver(submission, arguments, token));
  }
  fmt::print("{}", arguments.json
                       ? json_text({{"format", 1}, {"command", "submit"}, {"submissions", delivered}})
                       : "");
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
