#include "dashboards/site/answers.hpp"

#include <algorithm>
#include <ranges>

#include "dashboards/matrix_words.hpp"
#include "dashboards/site/page.hpp"
#include "host/gfx_products.hpp"
#include "host/gfx_target.hpp"
#include "support/calendar.hpp"
#include "support/text.hpp"

namespace gfxcheck::site {
namespace {

constexpr size_t sentence_letters = 300;

std::vector<Decision> decisions_of_gate(const MatrixResult& gate) {
  std::map<std::string, MatrixResult> by_engine;
  for (const CellResult& cell : gate.cells) {
    by_engine[cell.names.engine].cells.push_back(cell);
  }
  std::vector<Decision> decisions;
  for (auto& [engine, result] : by_engine) {
    result.is_gate = true;
    result.unreadable = gate.unreadable;
    result.notices = gate.notices;
    std::ranges::copy_if(gate.newer_failures, std::back_inserter(result.newer_failures),
                         [&of = result.cells](const NewerFailure& failure) {
                           return failure.engine == of.front().names.engine;
                         });
    if (gate.untested_targets.contains(engine)) {
      result.untested_targets[engine] = gate.untested_targets.at(engine);
    }
    Decision& decision = decisions.emplace_back(
        Decision{engine, "", result.verdict(), tally_of(result) + ".", {}, caveats_of(result)});
    std::ranges::stable_sort(result.cells, {}, &CellResult::status);
    for (CellResult& cell : result.cells) {
      decision.build = decision.build.empty() ? cell.facts["label"] : decision.build;
      if (cell.blocks()) {
        Lines place{cell.names.target, cell.names.driver, cell.names.rocm, cell.names.model};
        std::erase(place, "");
        decision.blockers.push_back(
            {join(place, ", "),
             clipped(fmt::format("{}. {}", words_for(cell.status), join(cell.reasons, " ")),
                     sentence_letters),
             cell.report});
      }
    }
    // Two builds can have one label, and a build that has not been run has none.
    if (gate.builds.contains(engine)) {
      decision.caveats.insert(decision.caveats.begin(),
                              fmt::format("This is about the build {}.", gate.builds.at(engine)));
    }
  }
  return decisions;
}

// Each engine's build is the one that it last ran. Without a matrix, it is the newest.
std::map<std::string, const Build*> candidates_on(const Board& board) {
  std::map<std::string, const Build*> candidates;
  for (const BoardRun& entry : board.entries) {
    if (!entry.setup.community) {
      const Build*& build = candidates[entry.seen->engine];
      build = build == nullptr || !entry.seen->engine.empty() || entry.build->rank > build->rank ? entry.build
                                                                                                 : build;
    }
  }
  if (candidates.size() > 1) {
    candidates.erase("");
  }
  return candidates;
}

std::vector<Decision> decisions_of_reports(const Board& board) {
  std::vector<Decision> decisions;
  for (const auto& [engine, build] : candidates_on(board)) {
    Decision& decision = decisions.emplace_back(Decision{engine, build->name});
    size_t setups = 0;
    for (const auto& [setup, row] : board.rows) {
      const auto square = row.find(build->rank);
      setups += square != row.end() ? 1 : 0;
      if (square != row.end() && square->second.mark >= Mark::flaky) {
        const DeviceRun& seen = *square->second.entry->seen;
        decision.blockers.push_back({setup.target + ", " + setup.stack(), seen.message, seen.run.path});
      }
    }
    const size_t failing = decision.blockers.size();
    decision.verdict = failing == 0 ? Verdict::untested : Verdict::fail;
    decision.summary = failing == 0
                           ? fmt::format("No unexpected failure in {}.", counted(setups, "set-up"))
                           : fmt::format("It fails in {} of {}.", failing, counted(setups, "set-up"));
  }
  return decisions;
}

std::string what_changed(const BoardRun& before, const BoardRun& after) {
  Lines changes;
  for (const Difference& change : differences(before.seen->run.facts, after.seen->run.facts)) {
    if (change.name != "label") {
      changes.push_back(change.name == "build" ? "the build, from " + before.build->name
                                               : fmt::format("{}, from {}", change.name,
                                                             change.before.empty() ? "none" : change.before));
    }
  }
  return changes.empty() ? "Nothing is known to have changed."
                         : fmt::format("Changed: {}.", join(changes, "; "));
}

// A set-up that was already failing can still break further.
std::optional<std::string> breakage_in(const BoardRuns& track, const std::string& yesterday) {
  const auto is_judged = [](const BoardRun* entry) { return entry->seen->mark != Mark::untested; };
  const auto latest = std::ranges::find_if(track | std::views::reverse, is_judged);
  if (latest == track.rend() || (*latest)->seen->mark < Mark::flaky ||
      (*latest)->seen->run.started < yesterday) {
    return std::nullopt;
  }
  const BoardRun* before = (*latest)->previous;
  while (before != nullptr && before->seen->run.started >= yesterday && before->seen->mark >= Mark::flaky) {
    before = before->previous;
  }
  const DeviceRun& now = *(*latest)->seen;
  if (before == nullptr || !is_failure(before->seen->mark)) {
    return now.message + " " + (before == nullptr ? no_stored_pass : what_changed(*before, **latest));
  }
  for (const JudgedCase& failed : now.run.cases()) {
    const auto is_same = [&](const JudgedCase& earlier) {
      return earlier.id == failed.id && earlier.classes == failed.classes;
    };
    if (failed.status == Status::fail && std::ranges::none_of(before->seen->run.cases(), is_same)) {
      return fmt::format("{}: {} {}", failed.id, failed.message, what_changed(*before, **latest));
    }
  }
  return std::nullopt;
}

std::vector<Change> changes_on(const Board& board, const std::string& yesterday) {
  std::vector<Change> changes;
  for (const auto& [name, track] : board.tracks) {
    const BoardRun& last = *track.back();
    if (last.setup.community || last.seen->run.started < yesterday) {
      continue;
    }
    // By hand, one case of a failure is often run again. That is no second breakage.
    const bool is_shown =
        !last.seen->engine.empty() || board.rows.at(last.setup).at(last.build->rank).entry == &last;
    if (const auto breakage = breakage_in(track, yesterday)) {
      const BoardRun* failed = last.seen->mark == Mark::untested ? last.previous : &last;
      if (is_shown || failed != &last) {
        const std::string& first_bad = failed->seen->first_bad;
        changes.push_back({Change::Kind::broke, failed,
                           clipped(*breakage, 2 * sentence_letters) +
                               (first_bad.empty() ? "" : " First bad: " + first_bad + ".")});
      }
    } else if (last.is_fix()) {
      const bool is_flake = last.previous->seen->run.facts == last.seen->run.facts;
      changes.push_back({is_flake ? Change::Kind::broke : Change::Kind::fixed,
                         is_flake ? last.previous : &last,
                         is_flake ? "It failed, then passed with nothing changed."
                                  : clipped(what_changed(*last.previous, last), sentence_letters)});
    } else if (last.seen->mark == Mark::untested && !last.seen->engine.empty()) {
      changes.push_back({Change::Kind::no_verdict, &last, last.seen->message});
    }
    if (!last.slowdowns.empty()) {
      const Slowdown& slow = last.slowdowns.front();
      changes.push_back({Change::Kind::slower, &last,
                         fmt::format("{}: {:.4g} tokens a second, where {:.4g} is usual.",
                                     clipped(slow.rate, sentence_letters), slow.now, slow.usual)});
    }
  }
  std::ranges::stable_sort(changes, {},
                           [](const Change& change) { return std::tie(change.kind, change.entry->setup); });
  return changes;
}

bool is_newer(const Square& one, const Square& other) {
  const BoardRun& left = *one.entry;
  const BoardRun& right = *other.entry;
  return left.build != right.build ? left.build->rank > right.build->rank
                                   : is_naturally_before(right.setup.stack(), left.setup.stack());
}

void add_row(const Setup& setup, const Row& row, Target& target) {
  std::map<std::pair<std::string, bool>, Fault> faults;
  for (const auto& [rank, square] : row) {
    const DeviceRun& seen = *square.entry->seen;
    if (is_failure(square.mark)) {
      Fault& fault = faults.try_emplace({seen.fault, seen.builtin}, Fault{square}).first->second;
      ++fault.builds;
      fault.workaround = fault.workaround.empty() ? seen.workaround : fault.workaround;
    }
    const auto kind = [](const Square& each) {
      return std::tuple(each.entry->setup.community, each.entry->build->builtin,
                        each.entry->setup.rocm.empty());
    };
    if (const auto rival = std::ranges::find(target.right, kind(square), kind); is_right(square.mark)) {
      if (rival == target.right.end()) {
        target.right.push_back(square);
      } else if (is_newer(square, *rival)) {
        *rival = square;
      }
    }
  }
  std::ranges::copy(faults | std::views::values, std::back_inserter(target.faults));
  const auto weight = [](const Square& each) {
    return std::tuple(!each.entry->setup.community, each.entry->build->rank, each.mark);
  };
  if (const Square& newest = row.begin()->second; !target.latest || weight(newest) > weight(*target.latest)) {
    target.latest = newest;
  }
  target.name = setup.target;
}

std::vector<Target> targets_on(const Board& board) {
  std::map<std::string, Target> by_name;
  for (const Processor& processor : known_processors()) {
    by_name[processor.name] = {.name = processor.name, .products = products_of(processor.name)};
  }
  for (const auto& [setup, row] : board.rows) {
    add_row(setup, row, by_name[setup.target]);
  }
  for (const BoardRun& entry : board.entries) {
    by_name[entry.setup.target].entries.push_back(&entry);
    by_name[entry.setup.target].devices.insert(entry.seen->device);
  }
  std::vector<Target> targets;
  for (auto& [name, target] : by_name) {
    // A name from outside must not be able to take another's file, or one that Windows reserves.
    const bool is_plain =
        name == software_target || (name.starts_with("gfx") && lower_case(slug(name)) == name);
    target.file_name = is_plain ? name : "other-" + report_id(name);
    target.devices.erase("");
    std::ranges::stable_sort(target.right, is_newer);
    std::ranges::stable_sort(target.faults, is_newer, &Fault::newest);
    targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace

std::string_view name_of(Change::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"broke", "no-verdict", "slower", "fixed"};
  return names.at(static_cast<size_t>(kind));
}

Answers answer(const Board& board, const std::optional<MatrixResult>& gate) {
  const std::string yesterday = timestamp(1);
  Answers answers{.made = timestamp(),
                  .has_gate = gate.has_value(),
                  .decisions = gate ? decisions_of_gate(*gate) : decisions_of_reports(board),
                  .changes = changes_on(board, yesterday),
                  .targets = targets_on(board)};
  std::ranges::stable_sort(answers.decisions, {}, [](const Decision& each) {
    return std::pair(each.verdict != Verdict::fail, each.verdict == Verdict::pass);
  });
  for (const BoardRun& entry : board.entries) {
    answers.last_run = entry.setup.community ? answers.last_run : entry.seen->run.started;
  }
  answers.ran_since_yesterday = answers.last_run >= yesterday;
  for (const auto& [engine, targets] : gate ? gate->untested_targets : std::map<std::string, Words>()) {
    answers.unreported.insert(targets.begin(), targets.end());
  }
  for (const auto& [setup, row] : board.rows) {
    answers.unreported.erase(setup.community ? "" : setup.target);
  }
  return answers;
}

}  // namespace gfxcheck::site
