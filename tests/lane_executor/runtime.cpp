// A HIP runtime whose devices are the CPU.
//
//   LANE_EXECUTOR_LANES     the size of a wave
//   LANE_EXECUTOR_DEVICES   how many there are, by default one
//   LANE_EXECUTOR_TARGET    the gfx target that they claim, by default none
//   LANE_EXECUTOR_FAILS     "FUNCTION STATUS": that call gives that status, in a real runtime's words

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "system.hpp"
#include "workgroup.hpp"

using namespace gfxcheck::executor;

namespace {

constexpr int not_found = 500;

int status_of(std::string_view function) {
  const char* plan = std::getenv("LANE_EXECUTOR_FAILS");
  std::string failing;
  int status = 0;
  std::istringstream(plan != nullptr ? plan : "") >> failing >> status;
  return failing == function ? status : 0;
}

std::byte* bytes_at(uint64_t address, size_t size) {
  const std::span<std::byte> allocation = allocations.at(address >> 32U);
  const size_t offset = address & 0xffffffffU;
  if (offset + size > allocation.size()) {
    fault("a copy is outside its buffer");
  }
  return allocation.data() + offset;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* hipGetErrorName(int status) {
  return real_runtime_text(__func__, status);
}
const char* hipGetErrorString(int status) {
  return real_runtime_text(__func__, status);
}
int hipSetDevice(int device) {
  return status_of(__func__);
}
int hipDeviceSynchronize() {
  return status_of(__func__);
}
int hipModuleLoadData(void** module, const void* image) {
  return status_of(__func__);
}

int hipGetDeviceCount(int* count) {
  place.lanes = std::stoi(std::getenv("LANE_EXECUTOR_LANES"));
  const char* devices = std::getenv("LANE_EXECUTOR_DEVICES");
  *count = devices != nullptr ? std::stoi(devices) : 1;
  return status_of(__func__);
}

int hipDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "CPU lanes, %u to a wave", place.lanes);
  return status_of(__func__);
}

int hipRuntimeGetVersion(int* version) {
  *version = 0;
  return 0;
}

int hipModuleGetFunction(Kernel* kernel, void* module, const char* name) {
  *kernel = find_kernel(name);
  return *kernel != nullptr ? status_of(__func__) : not_found;
}

int hipMalloc(uint64_t* address, size_t size) {
  auto* free =
      std::find_if(allocations.begin() + 1, allocations.end(), [](auto bytes) { return bytes.empty(); });
  *address = static_cast<uint64_t>(free - allocations.begin()) << 32U;
  std::ranges::fill(allocations.at(*address >> 32U) = {new std::byte[size], size}, std::byte{0xff});
  return status_of(__func__);
}

int hipFree(uint64_t address) {
  delete[] bytes_at(address, 1);
  allocations.at(address >> 32U) = {};
  return status_of(__func__);
}

int hipMemcpyHtoD(uint64_t destination, const void* source, size_t size) {
  std::memcpy(bytes_at(destination, size), source, size);
  return status_of(__func__);
}

int hipMemcpyDtoH(void* destination, uint64_t source, size_t size) {
  std::memcpy(destination, bytes_at(source, size), size);
  return status_of(__func__);
}

int hipModuleLaunchKernel(Kernel kernel, uint32_t x, uint32_t y, uint32_t z, uint32_t threads, uint32_t /*y*/,
                          uint32_t /*z*/, uint32_t /*shared*/, void* /*stream*/, void** arguments,
                          void** /*extra*/) {
  run_grid({x, y, z}, threads, [&] { kernel(arguments[0]); });
  return status_of(__func__);
}
}
#pragma GCC visibility pop
