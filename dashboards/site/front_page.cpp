#include "dashboards/site/front_page.hpp"

#include <algorithm>

#include "dashboards/site/page.hpp"
#include "dashboards/site/target_page.hpp"
#include "support/text.hpp"

namespace gfxcheck::site {
namespace {

// Takes pieces until they fill its part of the page.
class Allowance {
public:
  explicit Allowance(size_t kilobytes) : bytes_(kilobytes * 1000) {}

  void add(const Html& piece) {
    left_out_ += left_out_ > 0 || taken_.markup.size() + piece.markup.size() > bytes_ ? 1 : 0;
    taken_ += left_out_ == 0 ? piece : Html();
  }
  const Html& taken() const { return taken_; }
  Html rest(std::string_view where) const {
    return left_out_ == 0 ? Html() : html(R"(<p class="faint">{} more are in {}.</p>)", left_out_, where);
  }

private:
  size_t bytes_;
  size_t left_out_ = 0;
  Html taken_;
};

// The first few, and the others behind a click, so that the first screen stays an answer.
Html folded(const std::vector<Html>& items, size_t in_sight, size_t kilobytes) {
  Html first;
  Allowance others(kilobytes);
  for (size_t index = 0; index < items.size(); ++index) {
    if (index < in_sight) {
      first += items[index];
    } else {
      others.add(items[index]);
    }
  }
  return items.size() <= in_sight ? first
                                  : html("{}<details><summary>{} more</summary>{}{}</details>", first,
                                         items.size() - in_sight, others.taken(), others.rest("the feed"));
}

Html decision_html(const Decision& decision, bool has_gate) {
  std::vector<Html> blockers;
  blockers.reserve(decision.blockers.size());
  for (const Blocker& blocker : decision.blockers) {
    const Html place = blocker.page.empty() ? html("{}", blocker.place)
                                            : html(R"(<a href="{}">{}</a>)", blocker.page, blocker.place);
    blockers.push_back(html("<p>{}: {}</p>", place, blocker.text));
  }
  Html word = mark_html(Mark::fail, "No");
  if (decision.verdict == Verdict::pass) {
    word = mark_html(Mark::pass, "Yes");
  } else if (decision.verdict == Verdict::untested) {
    word = mark_html(Mark::untested, has_gate ? "Not yet" : "Not known");
  }
  const bool has_both =
      !decision.engine.empty() && !decision.build.empty() && decision.engine != decision.build;
  return html(R"(<div class="card"><p class="answer">{} <b>{}</b>{}</p><p>{}</p>{}{}</div>)", word,
              decision.engine.empty() ? decision.build : decision.engine,
              has_both ? ", " + decision.build : "", decision.summary, folded(blockers, 2, 10),
              if_any(R"(<p class="faint">{}</p>)", join(decision.caveats, " ")));
}

Html decisions_html(const Answers& answers) {
  std::vector<Html> cards;
  cards.reserve(answers.decisions.size());
  for (const Decision& decision : answers.decisions) {
    cards.push_back(decision_html(decision, answers.has_gate));
  }
  if (cards.empty()) {
    return html("<p>Not known: no runner has reported, and community reports never decide that.</p>");
  }
  return html("{}{}", folded(cards, 3, 30),
              answers.has_gate
                  ? Html()
                  : html(R"(<p class="faint">Only the gate can say yes, since it knows what is missing.
Make this site with <code>--matrix FILE</code> to ask it.</p>)"));
}

Html changes_html(const Answers& answers) {
  constexpr std::array marks{Mark::fail, Mark::untested, Mark::flaky, Mark::pass};
  std::vector<Html> items;
  items.reserve(answers.changes.size());
  for (const Change& change : answers.changes) {
    const BoardRun& entry = *change.entry;
    items.push_back(html(
        R"(<div class="card"><p>{} <a href="{}">{} on {}, {}</a></p><p>{}</p></div>)",
        mark_html(marks.at(static_cast<size_t>(change.kind)), replace_all(name_of(change.kind), "-", " ")),
        entry.seen->run.path, entry.build->name, entry.setup.target, entry.setup.stack(), change.detail));
  }
  if (!answers.ran_since_yesterday) {
    return html(R"(<p class="worse">Not known: no runner has reported in the last 24 hours.</p>{})",
                answers.last_run.empty()
                    ? Html()
                    : html("<p>The last run began {}.</p>", time_html(answers.last_run)));
  }
  const bool broke = !items.empty() && answers.changes.front().kind == Change::Kind::broke;
  return html("{}{}", broke ? Html() : html("<p>No new failure in the runs of the last 24 hours.</p>"),
              folded(items, 3, 40));
}

// Those that were run last, from the newest build to the oldest.
std::vector<const Build*> columns_of(const Board& board, bool community) {
  constexpr size_t most_columns = 10;
  std::vector<const Build*> columns;
  for (const Build& build : board.builds) {
    if (build.community == community) {
      columns.push_back(&build);
    }
  }
  std::ranges::sort(columns, std::greater(),
                    [](const Build* build) { return std::tie(build->last_run, build->rank); });
  columns.resize(std::min(columns.size(), most_columns));
  std::ranges::sort(columns, std::greater(), &Build::rank);
  return columns;
}

class Grid {
public:
  Grid(const Board& board, const Answers& answers) : board_(board), answers_(answers) {
    for (const Target& target : answers.targets) {
      file_names_[target.name] = target.file_name;
    }
  }

  Html whole() {
    const Html runners = table(false, 330);
    const Html community = table(true, 200);
    return html(
        R"(<form hidden data-none="No row matches these filters.">{}{}{}{}</form><output class="faint"></output>{}{}{})",
        filter_html("target", "Target", targets_), filter_html("driver", "Driver", drivers_),
        filter_html("rocm", "ROCm", rocms_), filter_html("show", "Result", marks_), runners,
        if_any("<h3>From the community, not verified</h3>{}", community), legend_html());
  }

private:
  Html table(bool community, size_t kilobytes) {
    const std::vector<const Build*> columns = columns_of(board_, community);
    Html heading = html(R"(<th scope="col">Target and driver)");
    for (const Build* build : columns) {
      heading += html(R"(<th scope="col">{}<small>{}</small>)", build->name, build->sha256.substr(0, 8));
    }
    Allowance rows(kilobytes);
    for (const auto& [setup, row] : board_.rows) {
      if (setup.community == community && std::ranges::any_of(columns, [&squares = row](const Build* build) {
            return squares.contains(build->rank);
          })) {
        add_row(setup, row, columns, rows);
      }
    }
    for (const std::string& target : community ? std::set<std::string>() : answers_.unreported) {
      add_row({target}, {}, columns, rows);
    }
    return rows.taken().empty()
               ? Html()
               : html("{}{}", table_html(community ? "Community grid" : "Grid", heading, rows.taken()),
                      rows.rest("each target's history"));
  }

  void add_row(const Setup& setup, const Row& row, const std::vector<const Build*>& columns,
               Allowance& rows) {
    Html squares;
    std::set<std::string> marks;
    for (const Build* build : columns) {
      const auto square = row.find(build->rank);
      marks.emplace(look_of(square != row.end() ? square->second.mark : Mark::untested).word);
      squares += square == row.end()
                     ? html("<td></td>")
                     : html(R"(<td><a href="{}">{}</a></td>)", square->second.entry->seen->run.path,
                            mark_html(square->second.mark));
    }
    const size_t before = rows.taken().markup.size();
    rows.add(html(
        R"(<tr data-row data-target="{}" data-driver="{}" data-rocm="{}" data-show="{}"><th scope="row">{}<small>{}</small>{})",
        setup.target, setup.driver, setup.rocm, join({marks.begin(), marks.end()}, "|"),
        row.empty() ? html("{}", setup.target)
                    : html(R"(<a href="{}">{}</a>)", page_of_target(file_names_[setup.target]), setup.target),
        row.empty() ? "no run" : setup.stack(), squares));
    if (rows.taken().markup.size() > before) {
      targets_.insert(setup.target);
      drivers_.insert(setup.driver);
      rocms_.insert(setup.rocm);
      marks_.merge(marks);
    }
  }

  const Board& board_;
  const Answers& answers_;
  std::map<std::string, std::string> file_names_;
  std::set<std::string> targets_;
  std::set<std::string> drivers_;
  std::set<std::string> rocms_;
  std::set<std::string> marks_;
};

Html gpus_html(const Answers& answers) {
  constexpr size_t most_devices = 8;
  constexpr size_t most_faults = 3;
  std::vector<const Target*> targets;
  std::ranges::transform(answers.targets, std::back_inserter(targets),
                         [](const Target& target) { return &target; });
  // Anyone can make up a name, so those come last.
  std::ranges::stable_partition(targets, [](const Target* target) { return !target->products.empty(); });
  Allowance cards(200);
  for (const Target* target : targets) {
    Lines names = target->products;
    std::copy_n(target->devices.begin(), std::min(target->devices.size(), most_devices),
                std::back_inserter(names));
    names.push_back(target->name);
    const Html name = target->entries.empty()
                          ? html("{}", target->name)
                          : html(R"(<a href="{}">{}</a>)", page_of_target(target->file_name), target->name);
    cards.add(html(R"(<article class="card" data-row="{}" data-gpu="{}"><h3>{}</h3>{}</article>)",
                   target->entries.empty() ? "if-sought" : "", join(names, "|"), name,
                   target_summary(*target, "", most_faults)));
  }
  return html(
      R"(<form hidden data-none="No GPU of that name is known. gfxcheck doctor tells your gfx target.">
<label>Product or gfx target <input type="search" name="gpu" placeholder="RX 7900 XTX, 780M, gfx1151"></label></form>
<output class="faint"></output><div class="tiles">{}</div>{})",
      cards.taken(), cards.rest("the feed"));
}

}  // namespace

std::string front_page(const Board& board, const Answers& answers, size_t left_out) {
  return page_in_site(
      "", "Can we ship?",
      html(R"(<div class="pair"><section id="ship"><h1>Can we ship?</h1>{}</section>
<section id="news"><h2>What broke since yesterday?</h2>{}</section></div><p class="faint">As of {}, from {}. Also as a <a href="feed.json">JSON feed</a>.</p>{}
<section id="grid"><h2>Targets and builds</h2>{}</section><section id="gpus"><h2>Does my GPU work?</h2>{}</section>)",
           decisions_html(answers), changes_html(answers), time_html(answers.made),
           counted(board.entries.size(), "run"),
           left_out == 0 ? Html()
                         : html(R"(<p class="worse">{} could not be read, and may hold a failure.</p>)",
                                counted(left_out, "file")),
           Grid(board, answers).whole(), gpus_html(answers)));
}

}  // namespace gfxcheck::site
