#pragma once

#include "causes/locate/trial_runner.hpp"

// The parts of `locate`. Each has a file of its own.
namespace gfxcheck {

// Also makes `trial` that set-up.
SmallestSetup shrink(const TrialRunner& runner, Trial& trial);

std::vector<Switch> try_switches(const TrialRunner& runner, const SmallestSetup& smallest);

Trace trace_operations(const TrialRunner& runner, const Trial& trial);

// `runner` and `trial` are null if the failure is no case that can be varied.
Blame find_culprit(CheckSetup& setup, const LocateRequest& request, const Location& location,
                   const TrialRunner* runner, const Trial* trial);

Reproduction write_reproduction(const TrialRunner& runner, const Trial& trial, const SmallestSetup& smallest,
                                const fs::path& folder);

// In this build's words. In older ones the flag takes no value, and there is none that turns it off.
std::vector<std::string> flash_attention_flags(const Engine& engine, bool wanted);

}  // namespace gfxcheck
