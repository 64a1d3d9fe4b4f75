#pragma once

#include <map>
#include <memory>
#include <span>

#include "engine/logits.hpp"
#include "engine/model/gguf.hpp"
#include "engine/scenario.hpp"
#include "support/system.hpp"

namespace gfxcheck {

inline constexpr std::string_view cpu_device = "CPU";

// How to start an engine's processes.
struct EngineOptions {
  Environment environment;
  std::vector<std::string> flags;
  // Ask it to show a software Vulkan driver, if it has no GPU.
  bool allow_software = false;
  double patience_seconds = 60;
};

struct Device {
  // llama.cpp's name, such as Vulkan0.
  std::string name;
  std::string description;
  bool integrated = false;
};

// Why an engine did not finish. Telling what fault that is, is the judges' work.
struct Failure {
  enum class Kind {
    crashed,
    timed_out,
    // The engine lived, and reported an error.
    refused,
    // This build or machine can't do what the scenario asks.
    not_applicable,
    // The engine lacks what this device needs.
    unsupported,
    // We could not drive the engine, which says nothing about its results.
    harness,
  };
  Kind kind = Kind::harness;
  // What the engine did, as the end of a sentence that starts "The engine".
  std::string detail;
  std::string log;
};

// Who did the computing.
struct Work {
  // Each device's share of the weight multiplications. A device that did none is absent.
  std::map<std::string, double> shares;
  // What the CPU computed besides looking up embeddings, by ggml's names.
  std::vector<std::string> cpu_operations;
  // The memory that it took on the device, if it tells.
  std::optional<uint64_t> device_bytes;
};

struct Outcome {
  std::optional<Failure> failure;
  // Nothing if the engine offers no proof.
  std::optional<Work> work;
  // The end of the engine's output, if it did not fail.
  std::string log;
  // The engine gave logits only for the last token of each segment.
  bool last_rows_only = false;
  // It computed some tokens in other batches than were asked for.
  bool regrouped = false;
};

struct RowPlace {
  // An index into the scenario's steps.
  size_t step = 0;
  int sequence = 0;
  int position = 0;
};

struct Generation {
  Tokens prompt;
  Tokens tokens;
  // Of each token, or empty.
  std::vector<float> log_probabilities;
  // By a token's index: another token that prints the same, and that the engine may have chosen instead.
  std::map<size_t, Token> lookalikes;
  // The engine gave text, so these tokens may not be the ones that it chose.
  bool from_text = false;
};

// Takes what an engine produces, as it comes.
class Capture {
public:
  virtual ~Capture() = default;

  // Comes first, with the work as the engine will really do it. It comes again if the engine starts over.
  virtual void begin(const Scenario& scenario) = 0;
  // A row may be shifted by a constant, as log-probabilities are.
  virtual void row(const RowPlace& place, std::span<const float> logits) = 0;
  // From an engine that tells only its most likely tokens.
  virtual void top_of_row(const RowPlace& place, std::span<const Likely> top) = 0;
  virtual void generated(const Generation& generation) = 0;
  // Some engines ask as they generate, and stop early if told to.
  virtual bool wants_more_after(Token /*token*/) { return true; }
};

struct Launch {
  const Gguf* model = nullptr;
  // One device, or those of a split.
  std::vector<std::string> devices;
  Settings settings;
  // The positions that the longest sequence needs.
  int length = 0;
};

// One model, loaded with one set of settings. After a crash or a hang, the next run loads it again.
class Session {
public:
  virtual ~Session() = default;
  virtual Outcome run(const Scenario& scenario, Capture& capture) = 0;
};

// What a device gave back for a probe.
struct ProbeReading {
  // How many lanes the driver says that a wave has.
  uint32_t lanes = 0;
  std::vector<uint32_t> words;
};

// Kernels that need no model, on one device. After a crash or a hang, the next call starts anew.
class Instruments {
public:
  virtual ~Instruments() = default;
  // See kernels/probes.hpp.
  virtual std::variant<ProbeReading, Failure> probe(uint32_t which, std::span<const uint32_t> input) = 0;
  // In bytes a second.
  virtual std::variant<double, Failure> bandwidth() = 0;
};

// A back end's library that could not be loaded.
struct MissingLibrary {
  // What its devices' names would start with.
  std::string backend;
  std::string message;
  std::string remedy;
};

// What an engine says about itself, before any model is loaded.
struct Survey {
  std::string label;
  bool is_builtin = false;
  // Of the engine's programs and libraries. Empty for a server that we did not start.
  std::string sha256;
  // Its GPUs. The CPU is always on offer.
  std::vector<Device> devices;
  std::vector<std::string> libraries;
  // They were watched from outside, so one that was loaded only for a moment may be missing.
  bool libraries_sampled = false;
  std::vector<MissingLibrary> missing_libraries;
  std::map<std::string, std::string> variables;
  // What this way of running it can't show, as sentences.
  std::vector<std::string> blind_spots;
  // Set if it can't even start.
  std::optional<Failure> failure;
  std::string log;
};

// Something that turns a model and a scenario into logits. It captures and never judges.
// Life cycle: read the survey; for each scenario, adapt its settings; open one session for the
// scenarios whose adapted settings are equal, and run them.
class Engine {
public:
  virtual ~Engine() = default;

  virtual const Survey& survey() const = 0;
  // The settings that would really hold, or why the scenario can't be run.
  virtual std::variant<Settings, std::string> adapt(const Scenario& scenario) const = 0;
  virtual std::unique_ptr<Session> open(const Launch& launch) const = 0;

  // Those of the survey, and any that its sessions have met since.
  virtual std::vector<std::string> blind_spots() const { return survey().blind_spots; }
  // Whether its command line has this flag, and lists this value for it unless that is empty.
  virtual bool takes_flag(std::string_view /*flag*/, std::string_view /*value*/) const { return false; }
  // What it lacks for this model, if it knows without trying.
  virtual std::optional<std::string> lacks(const Gguf& /*model*/) const { return std::nullopt; }
  // Only the built-in engine has them, and only on a GPU.
  virtual std::unique_ptr<Instruments> instruments(const std::string& /*device*/) const { return nullptr; }
};

}  // namespace gfxcheck
