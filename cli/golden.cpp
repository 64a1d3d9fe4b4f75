#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "dashboards/terminal_progress.hpp"
#include "report/json_output.hpp"
#include "support/text.hpp"
#include "validation/golden_source.hpp"
#include "validation/judges/logit_judge.hpp"
#include "validation/suite.hpp"

namespace gfxcheck::cli {
namespace {

GoldenSource source_for(const GoldenArguments& arguments, const Cache& cache, Progress& progress) {
  if (arguments.reference.empty()) {
    return {cache, {}, progress};
  }
  return {cache, GoldenSource::trusted_engine_named(arguments.reference, {current_environment()}, cache),
          progress};
}

Error reference_trouble(const CheckedModel& model, const Failure& failure) {
  return trouble("there is no golden for {}: the reference {}. Try another --reference.", model.name,
                 failure.detail);
}

Golden obtain(const CheckedModel& model, const std::vector<ScenarioSpec>& specs, GoldenSource& source) {
  const GoldenOrder order = model.order_for(specs);
  const std::unique_ptr<Reference> reference = source.reference_for(model);
  if (auto golden = source.find(order, *reference)) {
    return *golden;
  }
  source.announce(model, order);
  auto made = source.make(order, *reference);
  if (const auto* failure = std::get_if<Failure>(&made)) {
    throw reference_trouble(model, *failure);
  }
  return std::get<Golden>(made);
}

Json golden_json(const Golden& golden) {
  const GoldenHeader& header = golden.header();
  Json usual_noise = Json::object();
  for (const auto& [name, track] : header.tracks) {
    RunningMedian median;
    for (const RowNoise& noise : track) {
      median.add(noise.error);
    }
    usual_noise[name] = std::stod(fmt::format("{:.2g}", median.value()));
  }
  return {{"path", golden.path().string()},
          {"model_sha256", header.model_sha256},
          {"producer", name_of(header.producer.kind)},
          {"producer_label", header.producer.label},
          {"vocabulary", header.codec.vocabulary()},
          {"streams", header.streams.size()},
          {"tokens", Coverage{header.streams}.token_count()},
          {"rows", golden.row_count()},
          {"row_form", header.codec.form() == RowForm::whole ? "whole" : "compact"},
          {"bytes", fs::file_size(golden.path())},
          {"median_noise", usual_noise}};
}

// Computes the rows again, and holds them to the golden's own limits.
Findings recompute(const Golden& golden, const GoldenArguments& arguments) {
  const Cache cache = Cache::of_user();
  TerminalProgress progress;
  GoldenSource source = source_for(arguments, cache, progress);
  const std::vector<CheckedModel> models{CheckedModel::of_user(arguments.model, cache)};
  source.add_file(golden.path(), models);
  if (!golden.covers({.caches = {KvType::f16}})) {
    throw bad_input("{} has no limits for an F16 cache. Make it again with gfxcheck golden make.",
                    arguments.golden);
  }
  std::vector<RowPlace> places;
  const std::vector<Stream>& streams = golden.header().streams;
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    for (const int position : streams[stream].positions) {
      places.push_back({0, stream, position});
    }
  }
  LogitJudge judge("the golden", &golden, KvType::f16);
  if (const auto failure = source.reference_for(models.front())
                               ->evaluate(streams, [&](size_t row, std::span<const float> logits) {
                                 judge.add(places[row], logits);
                               })) {
    throw reference_trouble(models.front(), *failure);
  }
  return judge.findings();
}

}  // namespace

ExitCode make_golden(const GoldenArguments& arguments) {
  const Cache cache = Cache::of_user();
  if (cache.is_temporary() && arguments.out.empty()) {
    throw bad_input(
        "no cache can be kept in your home folder. Set GFXCHECK_CACHE to a folder that you can write to.");
  }
  const Suite suite = load_suite(arguments.suite);
  TerminalProgress progress;
  GoldenSource source = source_for(arguments, cache, progress);
  Json made = Json::array();
  const auto add = [&](const CheckedModel& model, const std::vector<ScenarioSpec>& specs) {
    Golden golden = obtain(model, specs, source);
    if (!arguments.out.empty()) {
      write_file(arguments.out, MappedFile(golden.path()).bytes());
      golden = Golden(arguments.out);
    }
    made.push_back(golden_json(golden));
    made.back().update({{"model", model.name}, {"model_path", model.gguf.paths().front().string()}});
    if (!arguments.json) {
      fmt::print("{}\n", printable(fmt::format("{}: {}", model.name, golden.path().string())));
    }
  };
  if (arguments.model.empty()) {
    std::vector<CheckedModel> canaries;
    for (const Suite::Canary& canary : suite.canaries) {
      canaries.push_back(CheckedModel::canary(canary.name, arguments.seed, cache));
      // A missing --reference is refused now, not after minutes of work.
      source.reference_for(canaries.back());
    }
    for (size_t index = 0; index < canaries.size(); ++index) {
      add(canaries[index], suite.canaries[index].specs);
    }
  } else {
    add(CheckedModel::of_user(arguments.model, cache), suite.user_model_specs);
  }
  if (arguments.json) {
    fmt::print("{}", json_text({{"format", 1}, {"goldens", made}}));
  }
  return ExitCode::pass;
}

ExitCode show_golden(const GoldenArguments& arguments) {
  const Json fields = golden_json(Golden(arguments.golden));
  if (arguments.json) {
    Json document{{"format", 1}};
    document.update(fields);
    fmt::print("{}", json_text(document));
    return ExitCode::pass;
  }
  for (const auto& [name, value] : fields.items()) {
    fmt::print("{:<16}{}\n", replace_all(name, "_", " "),
               printable(value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return ExitCode::pass;
}

ExitCode verify_golden(const GoldenArguments& arguments) {
  const Golden golden(arguments.golden);
  const Findings findings = arguments.model.empty() ? Findings() : recompute(golden, arguments);
  const Verdict verdict = findings.empty() ? Verdict::pass : Verdict::fail;
  if (arguments.json) {
    Json document = judgement_json("golden verify", verdict, findings);
    document.update({{"recomputed", !arguments.model.empty()}, {"findings", findings_json(findings)}});
    fmt::print("{}", json_text(document));
  } else if (verdict == Verdict::fail) {
    fmt::print("FAIL  This machine computes other logits: {}.\n", findings.front().message);
  } else {
    fmt::print("PASS  The golden is whole{}.\n", arguments.model.empty()
                                                     ? ". With --model, its logits are computed again too"
                                                     : ", and this machine computes the same logits");
  }
  return exit_code_of(verdict);
}

}  // namespace gfxcheck::cli
