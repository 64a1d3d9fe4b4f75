#include "engine/builtin/hip/runtime.hpp"

#include <array>

namespace gfxcheck::hip {
namespace {

constexpr int no_device = 100;

}  // namespace

Runtime::Runtime(Vendor vendor, const std::string& library) : vendor_(vendor), library_(library) {}

template <class... Arguments>
void Runtime::call(const char* amd_name, const char* nvidia_name, Arguments... arguments) const {
  const char* name = vendor_ == Vendor::amd ? amd_name : nvidia_name;
  // Launches are too frequent to look their function up each time.
  void*& function = functions_[name];
  function = function != nullptr ? function : library_.function<void>(name);
  require_success(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...), name);
}

void Runtime::require_success(int status, const char* function) const {
  if (status == 0) {
    return;
  }
  std::array<const char*, 2> texts{};
  if (vendor_ == Vendor::amd) {
    texts = {library_.function<const char*(int)>("hipGetErrorString")(status),
             library_.function<const char*(int)>("hipGetErrorName")(status)};
  } else {
    library_.function<int(int, const char**)>("cuGetErrorString")(status, texts.data());
    library_.function<int(int, const char**)>("cuGetErrorName")(status, &texts[1]);
  }
  const auto known = [](const char* text) { return text != nullptr ? text : "unknown"; };
  throw std::runtime_error(fmt::format("{} error: {} ({}, {}) in {}",
                                       vendor_ == Vendor::amd ? "ROCm" : "CUDA", known(texts[0]),
                                       known(texts[1]), status, function));
}

int Runtime::device_count() const {
  int count = 0;
  // With no GPU, hipInit's status depends on the version, and the count's does not.
  const int status = vendor_ == Vendor::amd ? library_.function<int(int*)>("hipGetDeviceCount")(&count)
                                            : library_.function<int(unsigned)>("cuInit")(0);
  if (status == no_device) {
    return 0;
  }
  require_success(status, "starting");
  call("hipGetDeviceCount", "cuDeviceGetCount", &count);
  return count;
}

std::string Runtime::device_name(int device) const {
  std::array<char, 257> name{};
  call("hipDeviceGetName", "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
  return name.data();
}

int Runtime::attribute(int device, int amd_number, int nvidia_number) const {
  int value = 0;
  call("hipDeviceGetAttribute", "cuDeviceGetAttribute", &value,
       vendor_ == Vendor::amd ? amd_number : nvidia_number, device);
  return value;
}

bool Runtime::is_integrated(int device) const {
  return attribute(device, 16, 18) != 0;
}

int Runtime::lanes(int device) const {
  return attribute(device, 87, 10);
}

void Runtime::use(int device) const {
  if (vendor_ == Vendor::amd) {
    return call("hipSetDevice", nullptr, device);
  }
  void* context = nullptr;
  call(nullptr, "cuDevicePrimaryCtxRetain", &context, device);
  call(nullptr, "cuCtxSetCurrent", context);
}

void* Runtime::load_module(Bytes image) const {
  void* module = nullptr;
  call("hipModuleLoadData", "cuModuleLoadData", &module, image.data());
  return module;
}

void* Runtime::find_kernel(void* module, const std::string& name) const {
  void* kernel = nullptr;
  call("hipModuleGetFunction", "cuModuleGetFunction", &kernel, module, name.c_str());
  return kernel;
}

void Runtime::launch(void* kernel, Grid grid, Bytes arguments) const {
  const void* structure = arguments.data();
  void* const none = nullptr;
  call("hipModuleLaunchKernel", "cuLaunchKernel", kernel, grid.x, grid.y, grid.z, kernels::threads, 1U, 1U,
       /*shared bytes*/ 0U, /*stream*/ none, &structure, none);
}

void Runtime::synchronise() const {
  call("hipDeviceSynchronize", "cuCtxSynchronize");
}

Address Runtime::allocate(size_t bytes) const {
  Address address = 0;
  call("hipMalloc", "cuMemAlloc_v2", &address, bytes);
  return address;
}

void Runtime::release(Address address) const {
  call("hipFree", "cuMemFree_v2", address);
}

void Runtime::upload(Address destination, Bytes source) const {
  call("hipMemcpyHtoD", "cuMemcpyHtoD_v2", destination, source.data(), source.size());
}

void Runtime::download(Address source, std::span<std::byte> destination) const {
  call("hipMemcpyDtoH", "cuMemcpyDtoH_v2", destination.data(), source, destination.size());
}

}  // namespace gfxcheck::hip
