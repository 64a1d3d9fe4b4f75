#include <array>

#include <fmt/core.h>

#include "probe.hpp"

namespace gfxcheck::probe {
namespace {

constexpr int no_device = 100;

// hipDeviceProp_t has several layouts. All start with the name, and have the target as text further on.
struct alignas(8) Properties {
  std::array<char, 256> name;
  std::array<char, 8192> rest;

  std::string target() const {
    const size_t start = std::string_view(rest.data(), rest.size()).find("gfx");
    return start != std::string_view::npos ? &rest.at(start) : "";
  }
};

}  // namespace

void ask_hip(const std::string& path) {
  const SharedLibrary library(path);
  auto* get_version = library.function<int(int*)>("hipRuntimeGetVersion");
  auto* get_count = library.function<int(int*)>("hipGetDeviceCount");
  auto* get_properties = library.function<int(Properties*, int)>("hipGetDeviceProperties");
  auto* error_name = library.function<const char*(int)>("hipGetErrorName");
  if (int version = 0; get_version(&version) == 0) {
    say({"version",
         fmt::format("{}.{}.{}", version / 10'000'000, version / 100'000 % 100, version % 100'000)});
  }
  int count = 0;
  int status = get_count(&count);
  for (int index = 0; status == 0 && index < count; ++index) {
    Properties properties{};
    status = get_properties(&properties, index);
    say({"device", properties.name.data(), properties.target()});
  }
  if (status == 0 || status == no_device) {
    say({"listed"});
  } else {
    say({"problem", error_name(status)});
  }
}

}  // namespace gfxcheck::probe
