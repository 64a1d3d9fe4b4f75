// gfxcheck-probe RESULTS hip LIBRARY | vulkan
//
// Writes lines of tab-separated fields to RESULTS, each at once, so that they outlive a crash:
//
//   version TEXT | device FIELD... | problem TEXT | listed
#pragma once

#include <initializer_list>
#include <string>

namespace gfxcheck::probe {

void say(std::initializer_list<std::string> fields);

// Says what went wrong, if it returns null.
void* load_library(const char* path);
void* find_symbol(void* library, const char* name);

void ask_hip(const char* path);
void ask_vulkan();

}  // namespace gfxcheck::probe
