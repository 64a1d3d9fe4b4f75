// A Vulkan layer that plays a bad driver: it miscompiles chosen shaders as they are loaded.
// With GFXCHECK_LARGEST_ALLOCATION, in bytes, it also plays a device with little memory, with
// GFXCHECK_SHARED_MEMORY one with so many bytes for a workgroup, and with GFXCHECK_LAST_SUBMISSION one that
// is lost after that many.
#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include <vulkan/vk_layer.h>

#include "named_pipelines.hpp"
#include "next_layer.hpp"
#include "saboteur.hpp"

namespace gfxcheck::faults {
namespace {

PFN_vkGetInstanceProcAddr next_instance_function = nullptr;
PFN_vkGetPhysicalDeviceProperties2 next_read_properties = nullptr;
VkInstance the_instance = VK_NULL_HANDLE;
std::mutex devices_mutex;
std::map<VkDevice, PFN_vkGetDeviceProcAddr> next_device_functions;

// Takes this layer's link off the loader's chain.
template <class LoaderInfo>
auto take_link(const void* chain, VkStructureType type)
    -> std::decay_t<decltype(*LoaderInfo{}.u.pLayerInfo)> {
  auto* info = const_cast<LoaderInfo*>(static_cast<const LoaderInfo*>(chain));
  if (info->sType != type || info->function != VK_LAYER_LINK_INFO) {
    return take_link<LoaderInfo>(info->pNext, type);
  }
  const auto link = *info->u.pLayerInfo;
  info->u.pLayerInfo = link.pNext;
  return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  next_instance_function =
      take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          .pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      next_instance_function(VK_NULL_HANDLE, "vkCreateInstance"))(info, allocator, instance);
  the_instance = *instance;
  next_read_properties = reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(
      next_instance_function(the_instance, "vkGetPhysicalDeviceProperties2"));
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  const auto link =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(
      link.pfnNextGetInstanceProcAddr(the_instance, "vkCreateDevice"))(physical, info, allocator, device);
  const std::lock_guard lock(devices_mutex);
  next_device_functions[*device] = link.pfnNextGetDeviceProcAddr;
  return result;
}

void read_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* read) {
  next_read_properties(physical, read);
  if (const char* bytes = std::getenv("GFXCHECK_SHARED_MEMORY")) {
    read->properties.limits.maxComputeSharedMemorySize = std::stoi(bytes);
  }
}

VkResult create_shader_module(VkDevice device, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  VkShaderModuleCreateInfo passed = *info;
  const auto wrong = sabotage({info->pCode, info->codeSize / sizeof(Word)});
  if (wrong) {
    passed.pCode = wrong->data();
    passed.codeSize = wrong->size() * sizeof(Word);
  }
  const VkResult result =
      next_as<PFN_vkCreateShaderModule>(device, "vkCreateShaderModule")(device, &passed, allocator, module);
  if (result == VK_SUCCESS) {
    remember_shader(*module, {passed.pCode, passed.codeSize / sizeof(Word)});
  }
  return result;
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const char* largest = std::getenv("GFXCHECK_LARGEST_ALLOCATION");
  if (largest != nullptr && info->allocationSize > std::stoull(largest)) {
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  return next_as<PFN_vkAllocateMemory>(device, "vkAllocateMemory")(device, info, allocator, memory);
}

PFN_vkQueueSubmit next_submit = nullptr;

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  static std::atomic<int> submissions = 0;
  const char* last = std::getenv("GFXCHECK_LAST_SUBMISSION");
  return last != nullptr && ++submissions > std::stoi(last) ? VK_ERROR_DEVICE_LOST
                                                            : next_submit(queue, count, work, fence);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  const std::string_view wanted(name);
  if (const PFN_vkVoidFunction function = named_pipeline_function(device, wanted)) {
    return function;
  }
  if (wanted == "vkAllocateMemory") {
    return reinterpret_cast<PFN_vkVoidFunction>(allocate_memory);
  }
  if (wanted == "vkQueueSubmit") {
    next_submit = next_as<PFN_vkQueueSubmit>(device, name);
    return reinterpret_cast<PFN_vkVoidFunction>(submit);
  }
  if (wanted == "vkGetDeviceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(device_function);
  }
  return wanted == "vkCreateShaderModule" ? reinterpret_cast<PFN_vkVoidFunction>(create_shader_module)
                                          : next_function(device, name);
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
  static const std::map<std::string_view, PFN_vkVoidFunction> ours{
      {"vkGetInstanceProcAddr", reinterpret_cast<PFN_vkVoidFunction>(instance_function)},
      {"vkGetDeviceProcAddr", reinterpret_cast<PFN_vkVoidFunction>(device_function)},
      {"vkCreateInstance", reinterpret_cast<PFN_vkVoidFunction>(create_instance)},
      {"vkGetPhysicalDeviceProperties2", reinterpret_cast<PFN_vkVoidFunction>(read_properties)},
      {"vkSetDebugUtilsObjectNameEXT",
       named_pipeline_function(VK_NULL_HANDLE, "vkSetDebugUtilsObjectNameEXT")},
      {"vkCreateDevice", reinterpret_cast<PFN_vkVoidFunction>(create_device)}};
  const auto found = ours.find(name);
  return found != ours.end() ? found->second : next_instance_function(instance, name);
}

}  // namespace

PFN_vkVoidFunction next_function(VkDevice device, const char* name) {
  const std::lock_guard lock(devices_mutex);
  return next_device_functions.at(device)(device, name);
}

}  // namespace gfxcheck::faults

extern "C" VkResult gfxcheck_negotiate_layer(VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = gfxcheck::faults::instance_function;
  interface->pfnGetDeviceProcAddr = gfxcheck::faults::device_function;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
