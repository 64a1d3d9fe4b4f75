#include "validation/probes.hpp"

#include <algorithm>
#include <numeric>

#include <fp16.h>

#include "engine/builtin/gpu/kernel.hpp"
#include "support/random.hpp"
#include "validation/judges/failure_judge.hpp"

namespace gfxcheck {
namespace {

using kernels::threads;
using Four = std::array<uint32_t, 4>;

constexpr size_t workgroups = 32;

// A thread's view of what all the threads were given.
struct Thread {
  std::span<const Four> all;
  size_t index;
  uint32_t lanes;

  const Four& given() const { return all[index]; }
  // The aligned run of that many threads that holds this one.
  std::span<const Four> team(size_t size) const { return all.subspan(index / size * size, size); }
};

uint32_t small(const Four& given) {
  return given[0] % 1024;
}

uint32_t most(std::span<const Four> team) {
  return small(*std::ranges::max_element(team, {}, small));
}

uint32_t total(std::span<const Four> team) {
  return std::transform_reduce(team.begin(), team.end(), 0U, std::plus(), small);
}

int32_t signed_byte(uint32_t word, unsigned index) {
  return static_cast<int8_t>(word >> (8 * index));
}

float half_in(uint32_t word, unsigned index) {
  return fp16_ieee_to_fp32_value(static_cast<uint16_t>(word >> (16 * index)));
}

uint32_t bits(float value) {
  return std::bit_cast<uint32_t>(value);
}

uint32_t byte_dot(uint32_t left, uint32_t right) {
  int32_t sum = 0;
  for (unsigned index = 0; index < 4; ++index) {
    sum += signed_byte(left, index) * signed_byte(right, index);
  }
  return sum;
}

float half_dot(uint32_t left, uint32_t right) {
  return half_in(left, 0) * half_in(right, 0) + half_in(left, 1) * half_in(right, 1);
}

Four any_words(Random& random) {
  Four words;
  std::ranges::generate(words, [&] { return static_cast<uint32_t>(random.next()); });
  return words;
}

// Small, positive and whole, so that every way of summing them is exact.
uint32_t small_halves(Random& random) {
  const auto half = [&] {
    return uint32_t{fp16_ieee_from_fp32_value(static_cast<float>(1 + random.below(15)))};
  };
  const uint32_t low = half();
  return low | half() << 16U;
}

// A driver may flush subnormal halves, and round as it likes.
uint32_t normal_half(Random& random) {
  const auto magnitude = static_cast<uint32_t>(0x400 + random.below(0x7800));
  return magnitude | static_cast<uint32_t>(random.below(2)) << 15U;
}

Four unpacked(const Thread& thread) {
  Four bytes;
  std::ranges::generate(bytes, [&, index = 0U]() mutable { return signed_byte(thread.given()[0], index++); });
  return bytes;
}

Four looked_up(const Thread& thread) {
  const auto table = std::bit_cast<std::array<uint8_t, 16>>(thread.given());
  std::array<uint8_t, 16> found{};
  std::ranges::transform(table, found.begin(), [&](uint8_t byte) { return table.at((byte >> 2U) % 16); });
  return std::bit_cast<Four>(found);
}

Four passed_round(const Thread& thread) {
  constexpr size_t distance = 67;
  size_t holder = (thread.index + distance * kernels::barrier_probe_rounds) % threads;
  uint32_t word = thread.team(threads)[holder][0];
  for (size_t turn = 0; turn < kernels::barrier_probe_rounds; ++turn) {
    for (size_t wait = 0; wait < (holder / 4 + turn) % 16; ++wait) {
      word = word * 1664525U + 1013904223U;
    }
    holder = (holder + threads - distance) % threads;
  }
  return {word};
}

struct Probe {
  const char* name;
  uint32_t variant;
  // Completes "the device is wrong at".
  const char* task;
  Four (*answer)(const Thread&);
  Four (*draw)(Random&) = any_words;
};

const std::array probes{
    Probe{"unpack-16", kernels::probe_unpack_16, "unpacking a 16-bit value into bytes", unpacked},
    Probe{"unpack-32", kernels::probe_unpack_32, "unpacking a 32-bit value into bytes", unpacked},
    Probe{"sign-extension", kernels::probe_sign_extension, "extending the sign of 8- and 16-bit values",
          [](const Thread& thread) {
            const auto shorts = std::bit_cast<std::array<int16_t, 8>>(thread.given());
            return Four{unpacked(thread)[0], unpacked(thread)[1], static_cast<uint32_t>(shorts[1]),
                        static_cast<uint32_t>(shorts[2])};
          }},
    Probe{"subgroup-size", kernels::probe_subgroup_size, "counting its lanes",
          [](const Thread& thread) { return Four{thread.lanes, thread.lanes, thread.lanes, thread.lanes}; }},
    Probe{"shuffle", kernels::probe_shuffle, "moving values between lanes",
          [](const Thread& thread) {
            const auto wave = thread.team(thread.lanes);
            return Four{wave[thread.given()[1] % thread.lanes][0],
                        wave[thread.lanes - 1 - thread.index % thread.lanes][0],
                        small(thread.all[thread.index ^ 1U]), most(thread.team(4))};
          }},
    Probe{"reduction", kernels::probe_reduction, "sums and maxima over lanes",
          [](const Thread& thread) {
            return Four{total(thread.team(thread.lanes)), most(thread.team(thread.lanes)),
                        most(thread.team(thread.lanes / 2)), total(thread.team(threads))};
          }},
    Probe{"packed-dot", kernels::probe_packed_dot, "dot products of packed bytes and halves",
          [](const Thread& thread) {
            const Four& given = thread.given();
            return Four{byte_dot(given[0], given[1]), byte_dot(given[1], given[1]) - given[0] % 65536,
                        bits(half_dot(given[2], given[3]) + 0.5F)};
          },
          [](Random& random) {
            return Four{any_words(random)[0], any_words(random)[0], small_halves(random),
                        small_halves(random)};
          }},
    Probe{"byte-lookup", kernels::probe_byte_lookup, "looking bytes up in a table", looked_up},
    Probe{"half-conversion", kernels::probe_half_conversion, "converting to and from half precision",
          [](const Thread& thread) {
            const uint32_t pair = thread.given()[0];
            return Four{bits(half_in(pair, 0)), bits(half_in(pair, 1)), pair};
          },
          [](Random& random) {
            const uint32_t low = normal_half(random);
            const uint32_t pair = low | normal_half(random) << 16U;
            return Four{pair, bits(half_in(pair, 0)), bits(half_in(pair, 1))};
          }},
    Probe{"barrier", kernels::probe_barrier, "passing values through shared memory", passed_round},
    Probe{"matrix-unit", kernels::probe_matrix_unit, "multiplying on its matrix units",
          [](const Thread& thread) {
            const Four& given = thread.given();
            return Four{bits(8 * half_dot(given[0], given[1]) + half_in(given[2], 0))};
          },
          [](Random& random) {
            return Four{small_halves(random), small_halves(random), small_halves(random)};
          }},
};

std::vector<Four> inputs_of(const Probe& probe) {
  Random random(1, probe.name);
  std::vector<Four> inputs;
  while (inputs.size() < workgroups * threads) {
    // Which lane feeds which element of a matrix differs between devices, so they all feed the same.
    inputs.insert(inputs.end(), probe.variant == kernels::probe_matrix_unit ? threads : 1,
                  probe.draw(random));
  }
  return inputs;
}

Findings judge(const Probe& probe, std::span<const Four> inputs, const ProbeReading& reading) {
  size_t wrong = 0;
  std::string example;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Four expected = probe.answer({inputs, index, reading.lanes});
    const auto actual = load<Four>(&reading.words[4 * index]);
    if (expected == actual || wrong++ != 0) {
      continue;
    }
    const auto [right, got] = std::ranges::mismatch(expected, actual);
    example = probe.variant == kernels::probe_subgroup_size
                  ? fmt::format("The driver reports a subgroup size of {}, and {} lanes are really active.",
                                reading.lanes, *got)
                  : fmt::format("Thread {} gave {:#010x} in place of {:#010x}.", index, *got, *right);
  }
  if (wrong == 0) {
    return {};
  }
  return {{finding_class::wrong_instruction,
           fmt::format("the device is wrong at {}, in {} of {} threads", probe.task, wrong, inputs.size()),
           "The fault is the driver's or the device's, not an engine's. Try another version of the driver.",
           {example}}};
}

}  // namespace

std::vector<std::string> probe_names() {
  std::vector<std::string> names(probes.size());
  std::ranges::transform(probes, names.begin(), &Probe::name);
  return names;
}

void run_probe_case(DeviceProbes& device_probes, CaseResult& result) {
  const Probe& probe = *std::ranges::find(probes, result.scenario, &Probe::name);
  const std::vector<Four> inputs = inputs_of(probe);
  const auto outcome = device_probes.probe(probe.variant, {inputs.front().data(), 4 * inputs.size()});
  if (const auto* failure = std::get_if<Failure>(&outcome)) {
    return judge_failure(*failure, result);
  }
  const auto& reading = std::get<ProbeReading>(outcome);
  if (probe.variant == kernels::probe_matrix_unit && reading.words.front() == kernels::no_matrix_unit) {
    return skip(result, skip_reason::not_applicable, "No matrix units are on offer.");
  }
  if (!std::has_single_bit(reading.lanes) || reading.lanes < 4 || reading.lanes > 64) {
    result.findings = {{finding_class::wrong_instruction,
                        fmt::format("the driver claims {} lanes", reading.lanes),
                        "The probes need 4, 8, 16, 32 or 64. Try another version of the driver."}};
  } else {
    result.findings = judge(probe, inputs, reading);
  }
  result.status = result.findings.empty() ? Status::pass : Status::fail;
  result.evidence = Evidence{.proof = Proof::operations};
  result.runs = 1;
  result.failed_runs = result.findings.empty() ? 0 : 1;
}

}  // namespace gfxcheck
