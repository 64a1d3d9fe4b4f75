#pragma once

#include <cstddef>
#include <cstdio>

// A hook is a function that takes the place of llama.cpp's or ggml's of the same name.
#ifdef _WIN32
#define GFXCHECK_HOOK extern "C" [[gnu::dllexport]]
#define GFXCHECK_PRINTF __MINGW_PRINTF_FORMAT
#else
#define GFXCHECK_HOOK extern "C" [[gnu::visibility("default")]]
#define GFXCHECK_PRINTF printf
#endif

// All that the tap and the tracer need of the operating system.
namespace gfxcheck::tap {

// The function that this library's hook of that name stands in front of, or would. Null if there is none.
void* next_function(const char* name);

// These return how many bytes moved, or 0 once gfxcheck has gone.
size_t write_some(int channel, const char* bytes, size_t size);
size_t read_some(int channel, char* bytes, size_t size);

// Each is a path in UTF-8 with no links in it, or else a bare name.
void for_each_library(void (*visit)(const char* path));

// No library gets to run its clean-up.
[[noreturn]] void leave(int status);

}  // namespace gfxcheck::tap
