#include "engine/llama/tap_session.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "engine/llama/tap_connection.hpp"
#include "engine/logits.hpp"
#include "support/text.hpp"

namespace gfxcheck::llama {
namespace {

using Result = std::optional<Failure>;
using RowHandler = std::function<void(const tap::Entry&, std::span<const float>)>;

std::vector<tap::Entry> entries_of(const std::vector<Segment>& segments) {
  std::vector<tap::Entry> entries;
  for (const Segment& segment : segments) {
    for (int position = segment.position; position < segment.end(); ++position) {
      entries.push_back({segment.tokens[position - segment.position], position, segment.sequence,
                         position >= segment.end() - segment.outputs ? 1 : 0});
    }
  }
  return entries;
}

std::optional<Work> work_of(const std::vector<TapConnection::Line>& tally, const Survey& survey) {
  // Embeddings are looked up on the CPU by design, and the others compute nothing.
  constexpr std::array free_operations{"GET_ROWS", "NONE", "PERMUTE", "RESHAPE", "TRANSPOSE", "VIEW"};
  Work work;
  std::set<std::string> on_cpu;
  double multiplications = 0;
  for (const TapConnection::Line& line : tally) {
    const std::string& operation = line[2];
    // BLAS and the like are devices to ggml, but they run on the CPU.
    const bool gpu = std::ranges::find(survey.devices, line[1], &Device::name) != survey.devices.end();
    if (operation.starts_with("MUL_MAT")) {
      work.shares[gpu ? line[1] : std::string(cpu_device)] += std::stod(line[3]);
      multiplications += std::stod(line[3]);
    }
    if (!gpu && std::ranges::find(free_operations, operation) == free_operations.end()) {
      on_cpu.insert(operation);
    }
  }
  for (auto& [device, share] : work.shares) {
    share /= multiplications;
  }
  work.cpu_operations.assign(on_cpu.begin(), on_cpu.end());
  return multiplications > 0 ? std::optional(work) : std::nullopt;
}

class TapSession : public Session {
public:
  TapSession(const Launcher& launcher, const Survey& survey, Launch launch, Patience patience)
      : launcher_(launcher), survey_(survey), launch_(std::move(launch)), patience_(patience) {}

  Outcome run(const Scenario& scenario, Capture& capture) override {
    Outcome outcome = attempt(outputs_capped_ ? with_last_rows_only(scenario) : scenario, capture);
    if (outcome.failure && !outputs_capped_ && contains(outcome.failure->log, "n_outputs_max) failed")) {
      outputs_capped_ = true;
      return run(scenario, capture);
    }
    outcome.last_rows_only = outputs_capped_;
    return outcome;
  }

private:
  Outcome attempt(const Scenario& scenario, Capture& capture) {
    capture.begin(scenario);
    // A model that would not load once is not loaded again for each scenario.
    if (!tap_ && !load_failure_) {
      load_failure_ = load();
    }
    Result failure = load_failure_ ? load_failure_ : fits(scenario);
    failure = failure ? failure : execute(step::Clear{}, capture);
    for (step_ = 0; !failure && step_ < scenario.steps.size(); ++step_) {
      failure = std::visit([&](const auto& step) { return execute(step, capture); }, scenario.steps[step_]);
    }
    if (load_failure_ || (failure && failure->kind != Failure::Kind::not_applicable)) {
      tap_.reset();
      return {failure};
    }
    const auto tally = tap_->tally();
    if (!tally) {
      Outcome outcome{tap_->process().failure()};
      tap_.reset();
      return outcome;
    }
    return {failure, work_of(*tally, survey_), tap_->process().log()};
  }

  Result load() {
    Command command = launcher_.command(launch_, 0);
    // Newer servers cap the outputs of a batch unless they pool. It leaves the logits as they are.
    command.arguments.insert(command.arguments.end(), {"--pooling", "mean"});
    tap_ = std::make_unique<TapConnection>(command, patience_);
    const auto greeting = tap_->read_lines();
    if (!greeting) {
      return silence();
    }
    for (const TapConnection::Line& line : *greeting) {
      facts_[line[0]] = line[1];
    }
    const Gguf& model = *launch_.model;
    const std::string wanted = fmt::format("{} with {} parameters and {} tokens", model.architecture(),
                                           model.parameter_count(), model.vocabulary_size());
    const std::string loaded = fmt::format("{} with {} parameters and {} tokens", facts_["architecture"],
                                           facts_["parameters"], facts_["vocabulary"]);
    if (loaded != wanted) {
      return stop(Failure::Kind::harness,
                  fmt::format("handed over another model: {}, not {}", loaded, wanted));
    }
    row_.resize(model.vocabulary_size());
    return std::nullopt;
  }

  Failure silence() {
    Failure failure = tap_->process().failure();
    const std::optional<Exit> exit = tap_->process().watched().exit();
    const bool served = contains(failure.log, "model loaded") || contains(failure.log, "gfxcheck tap:");
    if (exit ? exit->kind == Exit::Kind::status && (exit->succeeded() || served) : served) {
      failure.kind = Failure::Kind::harness;
      failure.detail = fmt::format("never handed its model to the tap, and {}", failure.detail);
    }
    return failure;
  }

  int limit(const std::string& name) {
    return static_cast<int>(std::strtol(facts_[name].c_str(), nullptr, 10));
  }

  Result fits(const Scenario& scenario) {
    const Settings& wanted = launch_.settings;
    const int sequences = limit("llama_n_seq_max");
    // Some builds turn one sequence into four that share a cache.
    const bool shared = wanted.unified_cache || limit("llama_n_ctx_seq") == limit("llama_n_ctx");
    const int context = limit("llama_n_ctx") / std::max(1, shared ? wanted.sequences : sequences);
    // A build lowers the micro-batch to the size of the context.
    const bool micro_batch_holds =
        limit("llama_n_ubatch") == std::min(wanted.micro_batch, limit("llama_n_batch"));
    if (sequences >= wanted.sequences && context >= scenario.length() && micro_batch_holds) {
      return std::nullopt;
    }
    return stop(
        launcher_.flags().set_limits() ? Failure::Kind::not_applicable : Failure::Kind::harness,
        fmt::format(
            "has {} sequences of {} tokens in micro-batches of {}, not {} of {} in micro-batches of {}",
            sequences, context, limit("llama_n_ubatch"), wanted.sequences, scenario.length(),
            wanted.micro_batch));
  }

  Failure stop(Failure::Kind kind, std::string detail) {
    return {kind, std::move(detail), tap_->process().log()};
  }

  Result decode(std::span<const tap::Entry> entries, const RowHandler& on_row) {
    constexpr int32_t no_room = 1;
    // A batch above the limit aborts.
    size_t most = std::max(1, limit("llama_n_batch"));
    while (!entries.empty()) {
      const auto batch = entries.first(std::min(most, entries.size()));
      const std::optional<int32_t> status = tap_->decode(batch);
      if (!status) {
        return tap_->process().failure();
      }
      // As llama-server does. A sliding window's cache may not take a whole batch at once.
      if (*status == no_room && batch.size() > 1) {
        most = batch.size() / 2;
        continue;
      }
      if (*status != 0) {
        return stop(Failure::Kind::refused,
                    *status == tap::no_logits
                        ? "computed a batch, but had no logits for it"
                        : fmt::format("refused a batch: llama_decode returned {}", *status));
      }
      for (const tap::Entry& entry : batch) {
        if (entry.wants_logits == 0) {
          continue;
        }
        if (!tap_->read_row(row_)) {
          return tap_->process().failure();
        }
        on_row(entry, row_);
      }
      entries = entries.subspan(batch.size());
    }
    return std::nullopt;
  }

  Result execute(const step::Decode& step, Capture& capture) {
    return decode(entries_of(step.segments), [&](const tap::Entry& entry, std::span<const float> logits) {
      capture.row({step_, entry.sequence, entry.position}, logits);
    });
  }

  Result execute(const step::Generate& step, Capture& capture) {
    std::vector<Generation> generations;
    std::vector<Segment> segments;
    for (const Tokens& prompt : step.prompts) {
      segments.push_back({static_cast<int>(segments.size()), 0, prompt, 1});
      generations.push_back({prompt});
    }
    Result failure = execute(step::Clear{}, capture);
    for (int count = 0; !failure && count < step.count; ++count) {
      failure = decode(entries_of(segments), [&](const tap::Entry& entry, std::span<const float> logits) {
        const Likely choice = most_likely(logits);
        generations[entry.sequence].tokens.push_back(choice.token);
        generations[entry.sequence].log_probabilities.push_back(choice.log_probability);
        segments[entry.sequence] = {entry.sequence, entry.position + 1, {choice.token}, 1};
      });
    }
    for (size_t index = 0; !failure && index < generations.size(); ++index) {
      capture.generated(generations[index]);
    }
    return failure;
  }

  Result execute(const step::Forget& step, Capture& /*capture*/) {
    const std::optional<int32_t> done = tap_->remove(step);
    if (!done) {
      return tap_->process().failure();
    }
    return *done != 0
               ? Result()
               : stop(Failure::Kind::not_applicable, "cannot go back to an earlier position with this model");
  }

  Result execute(const step::Clear& /*step*/, Capture& /*capture*/) {
    return tap_->clear() ? Result() : tap_->process().failure();
  }

  const Launcher& launcher_;
  const Survey& survey_;
  Launch launch_;
  Patience patience_;
  std::unique_ptr<TapConnection> tap_;
  std::map<std::string, std::string> facts_;
  Result load_failure_;
  bool outputs_capped_ = false;
  size_t step_ = 0;
  std::vector<float> row_;
};

}  // namespace

std::unique_ptr<Session> open_tap_session(const Launcher& launcher, const Survey& survey,
                                          const Launch& launch, Patience patience) {
  return std::make_unique<TapSession>(launcher, survey, launch, patience);
}

}  // namespace gfxcheck::llama
