// Preloaded behind the tap, it gives a real llama.cpp build the habits of builds that we can't get.
// GFXCHECK_STAND_IN is one of:
//
//   cap                a batch may have one output, as in servers from June 2026
//   cap-unless-pooled  the same, but a pooling type lifts the cap
//   crash, hang        at a batch of seven tokens
//   slow               a tenth slower, if the program's path has "slowed" in it
#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include <dlfcn.h>
#include <unistd.h>

struct Batch {
  int32_t count;
  int32_t* tokens;
  float* embeddings;
  int32_t* positions;
  int32_t* sequence_counts;
  int32_t** sequences;
  int8_t* wants_logits;
};

namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// With a second process in the group, which a watchdog must end too.
[[noreturn]] void hang() {
  std::signal(SIGTERM, SIG_IGN);
  if (const pid_t helper = fork(); helper != 0) {
    std::ofstream(std::getenv("GFXCHECK_STAND_IN_IDS")) << getpid() << ' ' << helper << '\n';
  }
  while (true) {
    pause();
  }
}

}  // namespace

extern "C" int32_t llama_decode(void* context, Batch batch) {
  const std::string_view habit = std::getenv("GFXCHECK_STAND_IN");
  const bool pooled = real<int(void*)>("llama_pooling_type")(context) > 0;
  const bool capped = habit == "cap" || (habit == "cap-unless-pooled" && !pooled);
  if (capped && std::count(batch.wants_logits, batch.wants_logits + batch.count, 1) > 1) {
    std::fputs("llama-context.cpp:2100: GGML_ASSERT(n_outputs_max <= cparams.n_outputs_max) failed\n",
               stderr);
    std::abort();
  }
  if (batch.count == 7 && habit == "crash") {
    std::fputs("the stand-in's last words\n", stderr);
    std::raise(SIGSEGV);
  }
  if (batch.count == 7 && habit == "hang") {
    hang();
  }
  const auto start = std::chrono::steady_clock::now();
  const int32_t status = real<int32_t(void*, Batch)>("llama_decode")(context, batch);
  if (habit == "slow" && std::string_view(program_invocation_name).find("slowed") != std::string_view::npos) {
    real<void(void*)>("llama_synchronize")(context);
    const auto end = start + (std::chrono::steady_clock::now() - start) * 10 / 9;
    while (std::chrono::steady_clock::now() < end) {
    }
  }
  return status;
}
