#include "dashboards/site/target_page.hpp"

#include <algorithm>
#include <ranges>

#include "dashboards/site/feed.hpp"
#include "dashboards/site/page.hpp"
#include "dashboards/site/plot.hpp"
#include "support/text.hpp"

namespace gfxcheck::site {
namespace {

Html square_html(const Square& square, std::string_view root) {
  const BoardRun& entry = *square.entry;
  return html(R"({} <a href="{}{}">{}</a> with {}{})", mark_html(square.mark), root, entry.seen->run.path,
              entry.build->name, entry.setup.stack(), entry.setup.community ? " (community)" : "");
}

Html speed_html(const Target& target) {
  constexpr size_t most_plots = 24;
  constexpr size_t most_points = 60;
  struct Series {
    std::string name;
    std::vector<SpeedPoint> points;
  };
  std::map<std::pair<std::string, std::string>, Series> all;
  for (const BoardRun* entry : target.entries | std::views::reverse) {
    for (const auto& [rate, value] : entry->seen->run.rates) {
      const std::pair key(entry->seen->track, rate);
      if (entry->setup.community || (all.size() >= most_plots && !all.contains(key))) {
        continue;
      }
      Series& series =
          all.try_emplace(key, Series{fmt::format("{}, {}", rate, entry->setup.stack())}).first->second;
      if (series.points.size() < most_points) {
        series.points.push_back(
            {entry->build->name, value, std::ranges::count(entry->slowdowns, rate, &Slowdown::rate) != 0});
      }
    }
  }
  Html plots;
  for (auto& [key, series] : all) {
    std::ranges::reverse(series.points);
    plots += speed_plot(series.name, series.points);
  }
  return if_any(R"(<h2>Speed over builds</h2><div class="tiles">{}</div>)", plots);
}

Lines changes_of(const BoardRun& entry) {
  Lines changes{entry.is_regression() ? "regression" : "", entry.slowdowns.empty() ? "" : "slower",
                entry.is_fix() ? "fixed" : ""};
  std::erase(changes, "");
  return changes;
}

Html history_html(const Target& target) {
  Html rows;
  std::set<std::string> drivers;
  std::set<std::string> rocms;
  std::set<std::string> sorts;
  for (const BoardRun* entry : target.entries | std::views::reverse) {
    const DeviceRun& seen = *entry->seen;
    Lines words = changes_of(*entry);
    const Html change = entry->is_regression() || !entry->slowdowns.empty()
                            ? html(R"(<span class="worse">▼ {}</span>)", join(words, ", "))
                            : if_any("▲ {}", join(words, ", "));
    words.emplace_back(look_of(seen.mark).word);
    sorts.insert(words.begin(), words.end());
    drivers.insert(entry->setup.driver);
    rocms.insert(entry->setup.rocm);
    rows += html(
        R"(<tr data-row data-driver="{}" data-rocm="{}" data-show="{}"><td>{}<br><small>{}{}</small>
<td><a href="../{}">{}</a> {} {}<td>{})",
        entry->setup.driver, entry->setup.rocm, join(words, "|"), entry->build->name, entry->setup.stack(),
        entry->setup.community ? " (community)" : "", seen.run.path, mark_html(seen.mark), seen.fault, change,
        time_html(seen.run.started));
  }
  return html(
      R"(<section id="history"><h2>Verdicts over builds</h2><form hidden data-none="No run matches these filters.">{}{}{}</form>
<output class="faint"></output>{}{}</section>)",
      filter_html("driver", "Driver", drivers), filter_html("rocm", "ROCm", rocms),
      filter_html("show", "Result", sorts),
      table_html("Runs", html("<th>Build and driver<th>Result<th>Began"), rows), legend_html());
}

}  // namespace

std::string page_of_target(const std::string& file_name) {
  return "targets/" + file_name + ".html";
}

Html target_summary(const Target& target, std::string_view root, size_t most_faults) {
  Html summary =
      if_any("<p><small>{}</small></p>", target.name == software_target
                                             ? "Drivers that run on the CPU. These say nothing about a GPU."
                                             : join(target.products, ", "));
  if (target.entries.empty()) {
    return summary += html(
               "<p>{} Nobody has reported on it. Run <code>gfxcheck check</code>, then <code>gfxcheck "
               "submit</code>.</p>",
               mark_html(Mark::untested));
  }
  summary += html("<h4>Newest known to be right</h4>");
  for (const Square& square : target.right) {
    summary += html("<p>{}</p>", square_html(square, root));
  }
  summary += target.right.empty() ? html("<p>Nothing has passed a whole suite.</p>") : Html();
  summary += target.faults.empty() ? Html() : html("<h4>Known faults</h4>");
  for (const Fault& fault : target.faults | std::views::take(most_faults)) {
    const DeviceRun& seen = *fault.newest.entry->seen;
    summary += html("<p>{}{}: {} {}</p>", square_html(fault.newest, root),
                    fault.builds > 1 ? ", and " + counted(fault.builds - 1, "older build") : "",
                    fault.newest.mark == Mark::known ? seen.message : seen.fault + ".",
                    if_any("<b>Workaround:</b> {}", fault.workaround.empty() && !target.right.empty()
                                                        ? "use one that is known to be right."
                                                        : fault.workaround));
  }
  return summary += target.faults.size() > most_faults
                        ? html("<p>And {} more.</p>", target.faults.size() - most_faults)
                        : Html();
}

std::string target_page(const Target& target) {
  constexpr size_t most_faults = 30;
  return page_in_site(
      "../", target.name,
      html(R"(<h1>{0}</h1><p><a href="../{1}"><img src="../{1}" alt="Its badge"></a></p>{2}{3}{4})",
           target.name, badge_of_target(target.file_name), target_summary(target, "../", most_faults),
           speed_html(target), history_html(target)));
}

}  // namespace gfxcheck::site
