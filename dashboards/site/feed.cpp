#include "dashboards/site/feed.hpp"

#include "dashboards/site/target_page.hpp"
#include "report/json_values.hpp"

namespace gfxcheck::site {
namespace {

Json square_json(const Square& square) {
  const BoardRun& entry = *square.entry;
  return {{"status", look_of(square.mark).name},
          {"target", entry.setup.target},
          {"build", entry.build->name},
          {"build_sha256", text_or_null(entry.build->sha256)},
          {"builtin", entry.build->builtin},
          {"driver", text_or_null(entry.setup.driver)},
          {"rocm", text_or_null(entry.setup.rocm)},
          {"community", entry.setup.community},
          {"started", entry.seen->run.started},
          {"page", entry.seen->run.path}};
}

Json blocker_json(const Blocker& blocker) {
  return {{"place", blocker.place}, {"text", blocker.text}, {"page", text_or_null(blocker.page)}};
}

Json decision_json(const Decision& decision) {
  return {{"engine", text_or_null(decision.engine)},
          {"build", text_or_null(decision.build)},
          {"verdict", name_of(decision.verdict)},
          {"blockers", list_of(decision.blockers, blocker_json)},
          {"caveats", decision.caveats}};
}

Json change_json(const Change& change) {
  return {{"change", name_of(change.kind)},
          {"detail", change.detail},
          {"run", square_json({change.entry->seen->mark, change.entry})}};
}

Json fault_json(const Fault& fault) {
  return {{"class", fault.newest.entry->seen->fault},
          {"builds", fault.builds},
          {"workaround", text_or_null(fault.workaround)},
          {"newest", square_json(fault.newest)}};
}

Json target_json(const Target& target) {
  return {{"target", target.name},
          {"products", target.products},
          {"page", target.entries.empty() ? Json() : Json(page_of_target(target.file_name))},
          {"badge", badge_of_target(target.file_name)},
          {"runs", target.entries.size()},
          {"latest", target.latest ? square_json(*target.latest) : Json()},
          {"right", list_of(target.right, square_json)},
          {"faults", list_of(target.faults, fault_json)}};
}

}  // namespace

std::string feed_json(const Answers& answers) {
  return json_text({{"format", 1},
                    {"made", answers.made},
                    {"gate", answers.has_gate},
                    {"last_run", text_or_null(answers.last_run)},
                    {"ship", list_of(answers.decisions, decision_json)},
                    {"changes", list_of(answers.changes, change_json)},
                    {"targets", list_of(answers.targets, target_json)}});
}

std::string badge_of_target(const std::string& file_name) {
  return "badges/" + file_name + ".svg";
}

std::string badge_svg(const Target& target) {
  const MarkLook& look = look_of(target.latest ? target.latest->mark : Mark::untested);
  std::string result(look.word);
  if (target.latest) {
    const BoardRun& entry = *target.latest->entry;
    result += fmt::format(", {}{}", entry.build->name, entry.setup.community ? " (community)" : "");
  }
  const auto width_of = [](const std::string& text) { return 7 * text.size() + 12; };
  const size_t left = width_of(target.name);
  const size_t right = width_of(result);
  return html(
             R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="20" role="img"><title>{1}: {2}</title>
<rect width="{0}" height="20" rx="3" fill="{3}"/><rect width="{4}" height="20" fill="#333"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="{5}" y="14">{1}</text><text x="{6}" y="14">{2}</text></g></svg>
)",
             left + right, target.name, result, look.colour, left, left / 2, left + right / 2)
      .markup;
}

}  // namespace gfxcheck::site
