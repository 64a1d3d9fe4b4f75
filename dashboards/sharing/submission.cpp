#include "dashboards/sharing/submission.hpp"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "dashboards/sharing/admission.hpp"
#include "dashboards/sharing/collector.hpp"
#include "dashboards/site/device_run.hpp"
#include "report/report_json.hpp"
#include "support/http.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "support/text_input.hpp"

namespace gfxcheck {
namespace {

void embed(const ReportFile& file, Json& report) {
  constexpr size_t most_logs = 20;
  Json logs = Json::object();
  for (const CaseResult& result : file.report.cases) {
    if (const std::string log = file.log_of(result); !log.empty() && logs.size() < most_logs) {
      logs[result.log_file] = log;
    }
  }
  if (!logs.empty()) {
    report["logs"] = logs;
  }
  if (const auto& location = file.report.location) {
    report["locate"] = Json::parse(to_json(*location));
  }
  if (const auto& bisection = file.report.bisection) {
    report["bisect"] = Json::parse(to_json(*bisection));
    report["bisect"].erase("folder");
  }
}

// An engine's log and its error messages may quote what it read and wrote.
void remove_own_prompt(const Report& typed, Json& report, Removals& removed) {
  removed["prompt"] += report.erase("prompt");
  for (size_t index = 0; index < typed.cases.size(); ++index) {
    Json& result = report["cases"][index];
    if (!typed.cases[index].is_own_prompt()) {
      continue;
    }
    for (Json& text : result["texts"]) {
      text.update({{"prompt", "<prompt>"}, {"text", "<prompt>"}, {"reference_text", "<prompt>"}});
      ++removed["prompt"];
    }
    for (Json& finding : result["findings"]) {
      finding["evidence"] = Json::array();
    }
    if (report.contains("logs")) {
      report["logs"].erase(typed.cases[index].log_file);
    }
    result.erase("log");
    if (typed.cases[index].status == Status::error) {
      result["detail"] = "<prompt>";
    }
  }
  std::erase_if(removed, [](const auto& count) { return count.second == 0; });
}

}  // namespace

Submission prepare_submission(const fs::path& path, const Causes& causes, Sharing sharing) {
  const std::string text = read_text(path, largest_report);
  const Admitted original = admit(text, path.string());
  ReportFile file = ReportFile::load(path).value();
  causes.attach_to(file);
  Json report = Json::parse(text);
  embed(file, report);
  report["origin"] = sharing.as_runner && !original.calls_itself_community ? runner_origin : community_origin;
  Submission submission;
  if (!sharing.with_prompt) {
    remove_own_prompt(file.report, report, submission.removed);
  }
  submission.removed.merge(scrub(report, PrivateWords::of_this_machine()));
  submission.text = report.dump(1, ' ', true, Json::error_handler_t::replace) + "\n";
  submission.id = admit(submission.text, path.string()).id;
  return submission;
}

void verify_submission(const fs::path& file) {
  if (fs::is_symlink(file)) {
    throw bad_input("{} is a link. Add the report itself.", file.string());
  }
  const Admitted admitted = admit(read_text(file, largest_report), file.string());
  if (!admitted.calls_itself_community || file.filename() != Submission{.id = admitted.id}.file_name()) {
    throw bad_input(
        "{} has been changed or renamed, or is no community report. Write it with gfxcheck submit --file.",
        file.string());
  }
  Json report = Json::parse(admitted.text);
  if (const Removals removed = scrub(report, {}); !removed.empty()) {
    throw bad_input("{} still has a private {} in it. Write it with gfxcheck submit --file.", file.string(),
                    removed.begin()->first);
  }
}

void require_collector_url(const std::string& url, bool with_token) {
  if (!is_url(url)) {
    throw bad_input("\"{}\" is not a URL. Give the collector's, such as https://reports.example.org.", url);
  }
  if (with_token &&
      !RE2::FullMatch(url, R"(https://.*|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/.*)?)")) {
    throw bad_input("GFXCHECK_TOKEN would go to {} unencrypted. Use https, or a tunnel to loopback.", url);
  }
}

Receipt post_submission(const Submission& submission, const std::string& url, const std::string& token) {
  constexpr double timeout_seconds = 120;
  const std::string root = url.substr(0, url.find_last_not_of('/') + 1);
  const Stopwatch waited;
  const HttpReply reply = send_all({{root + reports_route, submission.text, token}}, [&] {
                            return waited.seconds() < timeout_seconds;
                          }).front();
  if (reply.status == 0) {
    throw trouble("cannot reach {}: {}. Check the URL, and send it again.", root, reply.body);
  }
  const auto fields = nlohmann::json::parse(reply.body, nullptr, false);
  if (!reply.ok() || text_at(fields, "/id").empty()) {
    const std::string cause = text_at(fields, "/error").empty()
                                  ? "that is no collector's answer. Check the URL."
                                  : text_at(fields, "/error");
    throw Error(reply.status >= 500 || reply.status == 429 ? Error::Kind::trouble : Error::Kind::bad_input,
                fmt::format("{} answered {}: {:.500}", root, reply.status, cause));
  }
  return {root + "/" + site::page_of_run(text_at(fields, "/id")), text_at(fields, "/origin"),
          reply.status != 201};
}

}  // namespace gfxcheck
