#include "diagnosis/audit/kernel_warnings.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/ranges.h>

#include "support/text.hpp"

namespace gfxcheck::audit {
namespace {

void each_object(const File& file, const std::function<void(const CodeObject&)>& visit) {
  for (const Bundle& bundle : file.bundles) {
    std::ranges::for_each(bundle.objects, visit);
  }
}

// The processors that a target's code is for.
std::vector<Processor> processors_of(const std::string& target) {
  std::vector<Processor> processors;
  std::ranges::copy_if(known_processors(), std::back_inserter(processors),
                       [&](const Processor& each) { return each.name == target || each.generic == target; });
  return processors;
}

void question_file(const File& file, Findings& findings) {
  std::map<uint64_t, std::set<std::string>> targets_by_odd_wave;
  size_t kernels = 0;
  size_t unoptimised = 0;
  each_object(file, [&](const CodeObject& object) {
    const std::vector<Processor> processors = processors_of(object.target.processor);
    for (const Kernel& kernel : object.kernels) {
      if (!processors.empty() && std::cmp_not_equal(kernel.wave_size, processors.front().wave_size)) {
        targets_by_odd_wave[kernel.wave_size].insert(object.target.processor);
      }
      ++kernels;
      unoptimised += kernel.looks_unoptimised ? 1 : 0;
    }
  });
  for (const auto& [wave_size, targets] : targets_by_odd_wave) {
    findings.push_back(
        warning("wave-size",
                fmt::format("{} has kernels for {} with waves of {} lanes, which HIP does not expect there.",
                            file.name, fmt::join(targets, ", "), wave_size),
                "Rebuild without -mwavefrontsize64, unless the kernels were written for it."));
  }
  if (2 * unoptimised > kernels) {
    findings.push_back(
        warning("unoptimised",
                fmt::format("{} of the {} kernels in {} look unoptimised, and will be slow.", unoptimised,
                            kernels, file.name),
                "Rebuild with -DCMAKE_BUILD_TYPE=Release, and check that the HIP flags have -O3."));
  }
}

// Files may each have a kernel of one name, so a target may have several bounds for it.
using BoundsByTarget = std::map<std::string, std::set<uint64_t>>;
using BoundsByKernel = std::map<std::string_view, BoundsByTarget>;

void add_bounds(const CodeObject& object, std::map<int, BoundsByKernel>& by_generation) {
  std::set<int> generations;
  for (const Processor& processor : processors_of(object.target.processor)) {
    generations.insert(processor.generation);
  }
  for (const int generation : generations) {
    for (const Kernel& kernel : object.kernels) {
      by_generation[generation][kernel.name][object.target.processor].insert(kernel.launch_bound);
    }
  }
}

// Empty if they all agree.
std::string describe_difference(const BoundsByTarget& bounds) {
  std::map<std::set<uint64_t>, std::vector<std::string>> targets_by_bound;
  for (const auto& [target, bound] : bounds) {
    targets_by_bound[bound].push_back(target);
  }
  std::vector<std::string> sides;
  sides.reserve(targets_by_bound.size());
  for (const auto& [bound, targets] : targets_by_bound) {
    sides.push_back(fmt::format("{} on {}", fmt::join(bound, " or "), join(targets, ", ")));
  }
  return sides.size() > 1 ? join(sides, ", but ") : "";
}

}  // namespace

Findings question_kernels(const Package& package) {
  Findings findings;
  for (const File* file : package.subjects()) {
    question_file(*file, findings);
  }
  return findings;
}

Findings compare_launch_bounds(std::span<const Package> packages) {
  std::map<int, BoundsByKernel> by_generation;
  for (const Package& package : packages) {
    for (const File* file : package.subjects()) {
      each_object(*file, [&](const CodeObject& object) { add_bounds(object, by_generation); });
    }
  }
  Findings findings;
  for (const auto& [generation, kernels] : by_generation) {
    size_t count = 0;
    std::string example;
    for (const auto& [name, bounds] : kernels) {
      if (const std::string difference = describe_difference(bounds); !difference.empty() && ++count == 1) {
        example = fmt::format("{:.100} has {}", name, difference);
      }
    }
    if (count > 0) {
      findings.push_back(
          warning("launch-bounds",
                  fmt::format("Sibling targets differ in the launch bounds of {}: {}.",
                              counted(count, "kernel"), example),
                  "Check that the engine's architecture macros name every one of them. If one is left out, "
                  "its kernels and the host disagree, and give wrong results."));
    }
  }
  return findings;
}

}  // namespace gfxcheck::audit
