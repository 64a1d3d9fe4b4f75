#include "dashboards/site/run_page.hpp"

#include <algorithm>

#include "dashboards/matrix_words.hpp"
#include "dashboards/report_words.hpp"
#include "dashboards/site/page.hpp"
#include "dashboards/site/plot.hpp"
#include "support/text.hpp"

namespace gfxcheck::site {
namespace {

// A broken driver fails every case alike.
constexpr size_t most_in_full = 20;
// Escaped, a report's text can grow to five times its size. A real run stays far below this.
constexpr size_t largest_page = 1'500'000;

Html findings_html(const Findings& findings) {
  Html items;
  for (const Finding& finding : findings) {
    items += html("<p>{}<b>{}</b>: {} {}</p>{}", finding.severity == Severity::fault ? "" : "Note, ",
                  finding.kind, finding.message, finding.remedy, lines_html(finding.evidence));
  }
  return items;
}

Html plots_html(std::vector<PhaseResult> phases) {
  constexpr size_t most_plots = 6;
  std::ranges::stable_partition(phases,
                                [](const PhaseResult& phase) { return phase.first_wrong.has_value(); });
  phases.resize(std::min(phases.size(), most_plots));
  Html plots;
  for (const PhaseResult& phase : phases) {
    plots += error_plot(phase);
  }
  return if_any(R"(<div class="pair">{}</div>)", plots);
}

Html texts_html(const CaseResult& result) {
  Html texts;
  for (const TextResult& text : result.texts) {
    if (text.disputed > 0 || result.is_own_prompt()) {
      texts += html(
          R"(<p>After the prompt <q>{}</q>:</p><div class="pair"><div><h4>It wrote</h4><pre>{}</pre></div>
<div><h4>The reference wrote</h4><pre>{}</pre></div></div>)",
          text.prompt, text.text, text.reference_text);
    }
  }
  return texts;
}

Html case_mark(Status status) {
  if (status == Status::pass || status == Status::fail) {
    return mark_html(status == Status::pass ? Mark::pass : Mark::fail);
  }
  return mark_html(Mark::untested, status == Status::skip ? "skipped" : "error");
}

double limit_used(const CaseResult& result) {
  float most = 0;
  for (const PhaseResult& phase : result.phases) {
    most = std::max(most, phase.limit_used);
  }
  return most;
}

std::string share_text(double share) {
  if (share > 10) {
    return share > 100 ? "over 100×" : fmt::format("{:.0f}×", share);
  }
  return share > 0 ? fmt::format("{:.0f}%", 100 * share) : "";
}

Html case_row(const CaseResult& result, const JudgedCase& judged, bool names_device) {
  Lines remarks = classes_of(result.findings, Severity::fault);
  remarks.push_back(judged.status == Status::fail ? result.detail : judged.message);
  if (result.evidence && result.evidence->share > 0 && result.evidence->share < 1) {
    remarks.push_back(fmt::format("{:.0f}% on the GPU", percentage_of(*result.evidence->share)));
  }
  for (const Rate& rate : result.speed ? result.speed->rates : std::vector<Rate>()) {
    remarks.push_back(fmt::format("{} {:.5g} tokens a second", rate.phase, rate.median));
  }
  std::erase(remarks, "");
  return html("<tr><td>{}{}<td>{}<td>{}<td>{}", judged.id, names_device ? " on " + result.device : "",
              case_mark(judged.status), share_text(limit_used(result)), join(remarks, ", "));
}

Html case_in_full(const ReportFile& file, const CaseResult& result, bool is_open) {
  return html(
      R"(<details class="card"{}><summary>{} <b>{}</b> {}</summary>{}{}{}{}{}<h4>To run it again</h4>{}</details>)",
      is_open ? " open" : "", case_mark(result.status), result.id(),
      join(classes_of(result.findings, Severity::fault), ", "), findings_html(result.findings),
      if_any("<p>{}</p>", result.detail), plots_html(result.phases), texts_html(result),
      if_any("<details><summary>The end of the engine's log</summary>{}</details>",
             lines_html(split(file.log_of(result), "\r\n"))),
      lines_html({reproducing_command(file, &result)}));
}

Html trouble_html(const ReportFile& file) {
  if (file.report.is_audit) {
    return findings_html(file.report.all_findings());
  }
  std::vector<const CaseResult*> cases;
  for (const Status status : {Status::fail, Status::error}) {
    for (const CaseResult& result : file.report.cases) {
      if (result.status == status) {
        cases.push_back(&result);
      }
    }
  }
  Html cards;
  for (size_t index = 0; index < std::min(cases.size(), most_in_full); ++index) {
    cards += case_in_full(file, *cases[index], index == 0);
  }
  if (cases.size() > most_in_full) {
    cards += html("<p>{} more are in the list of all cases.</p>", cases.size() - most_in_full);
  }
  return cards;
}

Html cases_html(const ReportFile& file) {
  const Report& report = file.report;
  Html rows;
  Html nearest;
  for (size_t index = 0; index < report.cases.size(); ++index) {
    const CaseResult& result = report.cases[index];
    rows += case_row(result, file.summary.cases()[index], report.devices.size() > 1);
    if (nearest.empty() && result.status == Status::pass) {
      const Html plots = plots_html(result.phases);
      nearest = plots.empty()
                    ? Html()
                    : html("<h3>The pass that came nearest to its limit: {}</h3>{}", result.id(), plots);
    }
  }
  return rows.empty()
             ? Html()
             : html("<h2>All cases</h2>{}{}",
                    table_html("Cases", html("<th>Case<th>Result<th>Limit used<th>Remarks"), rows), nearest);
}

Html setup_html(const ReportFile& file) {
  const RunSummary& run = file.summary;
  NamedFacts facts{{"Build", build_name(file)},
                   {"Device", run.fact("device")},
                   {"Driver", run.fact("driver")},
                   {"ROCm", run.fact("rocm")},
                   {"System", file.report.host.system.value_or("")},
                   {"Kernel", run.fact("kernel")},
                   {"Suite", run.suite},
                   {"Cell", run.cell_id()},
                   {"gfxcheck", run.fact("gfxcheck")},
                   {"Weak evidence", join(run.weak_evidence, " ")}};
  const NamedFacts digests = digest_facts(file);
  facts.insert(facts.begin() + 1, digests.begin(), digests.end());
  for (const auto& [name, value] : file.report.engine.variables) {
    facts.emplace_back("Variable", fmt::format("{}={}", name, value));
  }
  return html("<h2>Set-up</h2>{}<h3>To run all of it again</h3>{}", facts_html(facts),
              lines_html({reproducing_command(file)}));
}

// A run's own page gives the verdict that the terminal gave, even if the run is too little for the grid.
Mark own_mark_of(const DeviceRun& seen) {
  if (!seen.partial) {
    return seen.mark;
  }
  return seen.setup.target == software_target ? Mark::software : Mark::pass;
}

std::string title_of(const std::vector<DeviceRun>& device_runs) {
  Lines devices;
  for (const DeviceRun& seen : device_runs) {
    devices.push_back(seen.device.empty() ? seen.setup.target : seen.device);
  }
  return fmt::format("{} on {}", device_runs.front().build_name, join(devices, " and "));
}

Html run_html(const ReportFile& file, const std::vector<DeviceRun>& device_runs) {
  const RunSummary& run = file.summary;
  const DeviceRun& worst = *std::ranges::max_element(device_runs, {}, own_mark_of);
  const auto count = [&](Status status) {
    return std::ranges::count(run.cases(), status, &JudgedCase::status);
  };
  Html page = html(
      R"(<h1>{} {}</h1><p class="faint">{}, {}. {}. {} passed, {} failed, {} not judged.{}</p><p>{} {}</p>)",
      mark_html(own_mark_of(worst)), title_of(device_runs), worst.setup.target, worst.setup.stack(),
      time_html(run.started), count(Status::pass), count(Status::fail),
      count(Status::skip) + count(Status::error),
      run.community ? " This is a community report, which nobody has verified." : "",
      worst.message.empty() ? look_of(worst.mark).meaning : worst.message,
      worst.builtin ? "This is gfxcheck's own engine, so it says nothing about any llama.cpp." : "");
  const Html causes =
      html(R"(<div class="pair">{}{}</div>)",
           if_any("<div><h2>What locate found</h2>{}</div>", facts_html(location_facts(file.report))),
           if_any("<div><h2>What bisect found</h2>{}</div>", facts_html(bisection_facts(file.report))));
  for (const Html& section : {causes, if_any("<h2>What went wrong</h2>{}", trouble_html(file)),
                              if_any("<h2>Notes</h2>{}", findings_html(file.report.warnings)),
                              setup_html(file), cases_html(file)}) {
    page += page.markup.size() + section.markup.size() <= largest_page
                ? section
                : html("<p>A part of this report is too large to show here. It is in the report's JSON.</p>");
  }
  return page;
}

Mark mark_of(const CellResult& cell) {
  static const std::map<CellStatus, Mark> marks{{CellStatus::pass, Mark::pass},
                                                {CellStatus::audited, Mark::audited},
                                                {CellStatus::known_failure, Mark::known},
                                                {CellStatus::fail, Mark::fail},
                                                {CellStatus::unexpected_pass, Mark::fail},
                                                {CellStatus::flaky, Mark::flaky}};
  return marks.contains(cell.status) ? marks.at(cell.status) : Mark::untested;
}

}  // namespace

std::string run_page(const ReportFile& file, const std::vector<DeviceRun>& device_runs) {
  return page_in_site("../", title_of(device_runs), run_html(file, device_runs));
}

std::string lone_run_page(const ReportFile& file) {
  const std::vector<DeviceRun> device_runs = device_runs_of(file);
  return lone_page(title_of(device_runs), run_html(file, device_runs));
}

std::string lone_matrix_page(const MatrixResult& result) {
  std::vector<const CellResult*> cells;
  std::ranges::transform(result.cells, std::back_inserter(cells),
                         [](const CellResult& cell) { return &cell; });
  std::ranges::stable_partition(cells, &CellResult::blocks);
  Html rows;
  Html runs;
  size_t shown = 0;
  for (const CellResult* cell : cells) {
    rows +=
        html("<tr><td>{}<td>{}<td>{}<td>{}", cell->names.id,
             mark_html(mark_of(*cell), words_for(cell->status)), join(cell->reasons, " "), loaded_by(*cell));
    if (const auto file =
            !cell->report.empty() && shown++ < most_in_full ? ReportFile::load(cell->report) : std::nullopt) {
      runs += html(R"(<details class="card"><summary>{} {}</summary>{}</details>)",
                   mark_html(mark_of(*cell), words_for(cell->status)), cell->names.id,
                   run_html(*file, device_runs_of(*file)));
    }
  }
  return lone_page(
      verdict_word(result),
      html("<h1>{}: {}</h1>{}{}{}", verdict_word(result), tally_of(result), list_html(caveats_of(result)),
           table_html("Cells", html("<th>Cell<th>Result<th>Why<th>What loaded"), rows),
           if_any("<h2>Runs</h2>{}", runs)));
}

}  // namespace gfxcheck::site
