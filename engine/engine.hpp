#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>

#include "engine/logits.hpp"
#include "engine/scenario.hpp"
#include "model/gguf.hpp"
#include "support/system.hpp"

namespace gfxcheck {

inline constexpr std::string_view cpu_device = "CPU";

// Asks an engine to compare each of its operations with the CPU's, and to write the results to a file.
struct TraceRequest {
  fs::path file;
  // The back end may still run neighbouring operations as one.
  bool allows_fusion = false;
};

// How to start an engine's processes.
class Wrapper;

struct EngineOptions {
  Environment environment;
  std::vector<std::string> flags;
  // Ask it to show a software Vulkan driver, if it has no GPU.
  bool allow_software = false;
  double timeout_seconds = 60;
  // For an engine that makes goldens: no GPU driver may load.
  bool hides_gpus = false;
  std::optional<TraceRequest> trace;
  // If this is set, it starts every program of the engine, and `environment` is the one in there.
  std::shared_ptr<const Wrapper> wrapper;
};

struct Device {
  // llama.cpp's name, such as Vulkan0.
  std::string name;
  std::string description;
  bool integrated = false;
  // Why the engine can't use this device, as the end of a sentence that starts "The engine". Empty if it can.
  std::string obstacle;
  // When the engine started. 0 if it does not tell.
  uint64_t free_bytes = 0;
};

// Why an engine did not finish. Telling what fault that is, is the judges' work.
struct Failure {
  enum class Kind {
    crashed,
    timed_out,
    // The engine lived, and reported an error.
    refused,
    // The engine says that it can't do what was asked, on this device or with this model.
    unsupported,
    // We could not drive the engine, which says nothing about its results.
    harness,
  };
  Kind kind = Kind::harness;
  // What the engine did, as the end of a sentence that starts "The engine".
  std::string detail;
  std::string log;
};

// What shows which device did the work, from the strongest proof to the weakest.
enum class Proof {
  // We saw each operation being given to a device.
  operations,
  // The engine's log says where the weights are.
  log,
  // A server says how much of the model is in video memory.
  server,
  // The report is from the first release, which did not record its proof.
  unrecorded,
};

// Which devices did the computing.
struct Work {
  // Each device's share of the multiplications by the layers' weights. A device that computed only other
  // things has 0, and a device that computed nothing is absent.
  std::map<std::string, double> shares;
  // What the CPU computed besides looking up embeddings, by ggml's names.
  std::vector<std::string> cpu_operations;
  // The memory that it took on the device, if it tells.
  std::optional<uint64_t> device_bytes;
  Proof proof = Proof::operations;
  // By device: each operation with the types of its tensors, such as "MUL_MAT f32,q4_K". Only the tap tells.
  std::map<std::string, std::set<std::string>> operations;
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

// What a GPU's rounding may do, done on purpose, to measure how far it moves the logits. Only the tap can.
struct Disturbance {
  // Wherever a router's lead is under this many standard deviations of its scores, it takes the runner-up.
  float overturned_lead = 0;
  // Matrix products get the error of half-precision sums.
  bool half_sums = false;
};

struct Launch {
  const Gguf* model = nullptr;
  // One device, or those of a split.
  std::vector<std::string> devices;
  Settings settings;
  // The positions that the longest sequence needs.
  int length = 0;
  Disturbance disturbance;
  // Other engine processes may run at the same time.
  bool shares_cores = false;
};

// Generous: the device memory that a session takes, with its driver's. `context` is for all its sequences.
uint64_t usual_memory_for(const Launch& launch, uint64_t context);

// Text for a model to read.
struct Prompt {
  // It goes through the model's chat template, if there is one.
  std::string users_turn;
  // It follows as it is, so after a template it is the start of the reply.
  std::string rest;
};

struct PromptTokens {
  Tokens tokens;
  bool has_template = false;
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
class DeviceProbes {
public:
  virtual ~DeviceProbes() = default;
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

// What a kind of engine can do. Code outside engine/ asks these, and never which kind it has.
struct Capabilities {
  // gfxcheck starts it. So it can load any model, use a chosen device, and be started again in another way.
  bool can_be_started = true;
  // It is a build with files of its own, which can be audited, pinned and bisected.
  bool has_own_files = false;
  // It can make goldens on the CPU, for models that the built-in reference lacks.
  bool makes_goldens = false;
  // It takes llama.cpp's flags, so a flag can be offered to the user as a cure.
  bool takes_llama_flags = false;
  // It has instruction probes, and can measure a GPU's bandwidth.
  bool has_probes = false;
  // It is part of gfxcheck and shares code with the reference. Its pass says nothing about the user's own
  // engine.
  bool is_control = false;
};

// The files of a build.
struct EngineFiles {
  fs::path root;
  // Its program, and then its own libraries.
  std::vector<fs::path> binaries;
  std::vector<fs::path> library_folders;
};

// llama.cpp's own tool for comparing a device's logits with the CPU's.
struct PerplexityTool {
  // As it is typed, such as "llama-perplexity".
  std::string command;
  // Empty if the build lacks the tool.
  fs::path folder;
  Environment environment;
  // What a wrapper must show for the tool to run.
  std::vector<fs::path> needed_paths;
  // Those of the user's flags that it takes.
  std::vector<std::string> flags;
};

// What an engine says about itself, before any model is loaded.
struct EngineInfo {
  std::string label;
  Capabilities capabilities;
  // The digest of the engine's programs and libraries. Empty for a server that we did not start.
  std::string sha256;
  // Its GPUs. The CPU is always on offer.
  std::vector<Device> devices;
  // The Vulkan loader's numbers of the devices that it was told to offer, such as "1,0". Empty if it was not
  // told.
  std::string chosen_vulkan_devices;
  // What to do if it offers no GPU, as a sentence.
  std::string no_gpu_remedy;
  std::vector<std::string> libraries;
  // The libraries were watched from outside, so one that was loaded only for a moment may be missing.
  bool libraries_sampled = false;
  std::vector<MissingLibrary> missing_libraries;
  // The variables in its environment that are known to change results.
  Environment variables;
  // What this way of running it can't show, as sentences.
  std::vector<std::string> blind_spots;
  // Set if it can't even start.
  std::optional<Failure> failure;
  std::string log;
};

// Something that turns a model and a scenario into logits. It captures and never judges.
// Life cycle: get one from factory.hpp and read its info. For each scenario, adapt the settings. Then open
// one session for the scenarios whose adapted settings are equal, and run them. Sessions may be opened and
// run on several threads at once, one thread to a session.
class Engine {
public:
  virtual ~Engine() = default;

  virtual const EngineInfo& info() const = 0;
  // The settings that would really hold, or why the scenario does not apply. It decides without running
  // anything.
  virtual std::variant<Settings, std::string> adapt(const Scenario& scenario, const Gguf& model) const = 0;
  virtual std::unique_ptr<Session> open(const Launch& launch) const = 0;
  // The same engine, started in another way. Null unless it `can_be_started`.
  virtual std::unique_ptr<Engine> restarted_with(const EngineOptions& /*options*/) const { return nullptr; }

  virtual uint64_t memory_for(const Launch& launch) const {
    return usual_memory_for(launch, static_cast<uint64_t>(launch.length) * launch.settings.sequences);
  }
  // By the engine's own template and tokenizer. Nothing if it has none, or can't load the model.
  virtual std::optional<PromptTokens> tokenize(const Gguf& /*model*/, const Prompt& /*prompt*/) const {
    return std::nullopt;
  }

  // The blind spots in its info, and any that its sessions have met since.
  virtual std::vector<std::string> blind_spots() const { return info().blind_spots; }
  // What it lacks for this model, if it knows without trying.
  virtual std::optional<std::string> lacks(const Gguf& /*model*/) const { return std::nullopt; }
  // For weights that GPU back ends may leave to the CPU. False also if it can't find out.
  virtual bool has_kernels_for(const Tensor& /*weights*/, const std::string& /*device*/) const {
    return true;
  }
  // `given`, with what a product such as Ollama adds when it starts this engine.
  virtual Environment environment_from(const Environment& given) const { return given; }

  // Nothing unless it `has_own_files`.
  virtual std::optional<EngineFiles> files() const { return std::nullopt; }
  // Null unless it `has_probes`, and null for the CPU.
  virtual std::unique_ptr<DeviceProbes> probes(const std::string& /*device*/) const { return nullptr; }
  // Whether its command line has this flag, and lists this value for it unless that is empty.
  virtual bool takes_flag(std::string_view /*flag*/, std::string_view /*value*/) const { return false; }
  // Variables that each turn off one way of computing on this device, as NAME=VALUE.
  virtual std::set<std::string> switches(const std::string& /*device*/) const { return {}; }
  // Why it can't follow a TraceRequest, as a sentence. Nothing if it can.
  virtual std::optional<std::string> trace_obstacle() const {
    return "Only a llama.cpp build with shared libraries can be traced.";
  }
  virtual std::optional<PerplexityTool> perplexity_tool() const { return std::nullopt; }
};

}  // namespace gfxcheck
