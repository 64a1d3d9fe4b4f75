#include "engine/builtin/vulkan/abilities.hpp"

#include <algorithm>
#include <set>

#include "engine/builtin/vulkan/device_choices.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace gfxcheck::vulkan {
namespace {

// VK_KHR_cooperative_matrix is newer than the headers of Debian 12.
constexpr const char* matrix_extension = "VK_KHR_cooperative_matrix";

struct MatrixFeatures {
  int32_t type = 1000506000;
  void* pNext = nullptr;
  VkBool32 cooperative_matrix = VK_TRUE;
  VkBool32 robust_access = VK_FALSE;
};

struct MatrixProperties {
  int32_t type = 1000506001;
  void* next = nullptr;
  std::array<uint32_t, 3> shape{};
  std::array<int32_t, 4> component_types{};
  VkBool32 saturates = VK_FALSE;
  int32_t scope = 0;
};

// Halves multiplied and summed in floats, by one subgroup, in a shape that divides our tiles.
std::optional<std::array<uint32_t, 3>> matrix_shape(const vk::raii::Instance& instance,
                                                    VkPhysicalDevice physical, uint32_t lanes) {
  constexpr std::array halves_into_floats{0, 0, 1, 1};
  constexpr int32_t subgroup_scope = 3;
  auto* list = reinterpret_cast<VkResult(VKAPI_PTR*)(VkPhysicalDevice, uint32_t*, MatrixProperties*)>(
      instance.getProcAddr("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 256;
  std::vector<MatrixProperties> offers(count);
  offers.resize(list != nullptr && list(physical, &count, offers.data()) >= VK_SUCCESS ? count : 0);
  std::optional<std::array<uint32_t, 3>> best;
  for (const MatrixProperties& offer : offers) {
    const bool divides =
        std::ranges::all_of(offer.shape, [](uint32_t size) { return size == 8 || size == 16; });
    if (offer.component_types == halves_into_floats && offer.scope == subgroup_scope && divides &&
        offer.shape[0] <= lanes &&
        lanes * kernels::tile_tokens <= kernels::most_matrices * offer.shape[0] * offer.shape[1]) {
      best = std::max(best, std::optional(offer.shape));
    }
  }
  return best;
}

template <class Features>
Features features_of(const vk::raii::PhysicalDevice& physical) {
  return physical.getFeatures2<vk::PhysicalDeviceFeatures2, Features>().template get<Features>();
}

template <class Properties>
Properties properties_of(const vk::raii::PhysicalDevice& physical) {
  return physical.getProperties2<vk::PhysicalDeviceProperties2, Properties>().template get<Properties>();
}

std::string missing_feature(const vk::raii::PhysicalDevice& physical) {
  if (physical.getProperties().apiVersion < VK_API_VERSION_1_2) {
    return "Vulkan 1.2";
  }
  const auto basic = physical.getFeatures();
  const auto later = features_of<vk::PhysicalDeviceVulkan12Features>(physical);
  const auto subgroups = properties_of<vk::PhysicalDeviceSubgroupProperties>(physical);
  using Subgroup = vk::SubgroupFeatureFlagBits;
  const auto operations = Subgroup::eArithmetic | Subgroup::eBallot | Subgroup::eShuffle;
  const std::initializer_list<std::pair<VkBool32, const char*>> needs{
      {basic.shaderInt16 & basic.shaderInt64 & later.shaderInt8, "8-, 16- and 64-bit integers"},
      {later.storageBuffer8BitAccess &
           features_of<vk::PhysicalDeviceVulkan11Features>(physical).storageBuffer16BitAccess,
       "8- and 16-bit storage"},
      {later.bufferDeviceAddress, "buffer addresses"},
      {(subgroups.supportedOperations & operations) == operations,
       "subgroup arithmetic, ballots and shuffles"}};
  const auto* missing = std::ranges::find(needs, VK_FALSE, &std::pair<VkBool32, const char*>::first);
  return missing != needs.end() ? missing->second : "";
}

std::set<std::string> usable_extensions(const vk::raii::PhysicalDevice& physical) {
  std::set<std::string> names;
  for (const vk::ExtensionProperties& extension : physical.enumerateDeviceExtensionProperties()) {
    names.insert(extension.extensionName.data());
  }
  for (const std::string& word : split(environment_variable("GFXCHECK_VK_DISABLE").value_or(""), ", ")) {
    if (word != "dots" && word != "matrices") {
      throw bad_input("GFXCHECK_VK_DISABLE can't be {}. Give dots, matrices or both.", word);
    }
    names.erase(word == "dots" ? VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME : matrix_extension);
  }
  return names;
}

void choose_lanes(const vk::raii::PhysicalDevice& physical, bool has_size_control, Abilities& abilities) {
  abilities.lanes = properties_of<vk::PhysicalDeviceSubgroupProperties>(physical).subgroupSize;
  uint32_t fewest = abilities.lanes;
  uint32_t most = abilities.lanes;
  if (has_size_control) {
    const auto features = features_of<vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT>(physical);
    const auto sizes = properties_of<vk::PhysicalDeviceSubgroupSizeControlPropertiesEXT>(physical);
    abilities.full_subgroups = features.computeFullSubgroups == VK_TRUE;
    abilities.chooses_lanes = features.subgroupSizeControl == VK_TRUE &&
                              (sizes.requiredSubgroupSizeStages & vk::ShaderStageFlagBits::eCompute) &&
                              sizes.maxComputeWorkgroupSubgroups * abilities.lanes >= kernels::threads;
    fewest = abilities.chooses_lanes ? sizes.minSubgroupSize : fewest;
    most = abilities.chooses_lanes ? sizes.maxSubgroupSize : most;
  }
  const std::string wanted = environment_variable("GFXCHECK_VK_LANES")
                                 .value_or(std::to_string(std::max(fewest, std::min(abilities.lanes, 64U))));
  for (abilities.lanes = std::max(fewest, 4U); abilities.lanes <= std::min(most, 64U); abilities.lanes *= 2) {
    if (std::to_string(abilities.lanes) == wanted) {
      return;
    }
  }
  abilities.description.obstacle =
      fmt::format("can't run subgroups of {} lanes here: it takes 4 to 64, and the driver offers {} to {}",
                  wanted, fewest, most);
}

uint64_t free_bytes_of(const vk::raii::PhysicalDevice& physical) {
  using Memory = vk::PhysicalDeviceMemoryProperties2;
  using Budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT;
  const auto chain = physical.getMemoryProperties2<Memory, Budget>();
  const auto& memory = chain.get<Memory>();
  const auto& budget = chain.get<Budget>();
  uint64_t most = 0;
  for (uint32_t heap = 0; heap < memory.memoryProperties.memoryHeapCount; ++heap) {
    if (memory.memoryProperties.memoryHeaps[heap].flags & vk::MemoryHeapFlagBits::eDeviceLocal) {
      most =
          std::max(most, budget.heapBudget[heap] - std::min(budget.heapBudget[heap], budget.heapUsage[heap]));
    }
  }
  return most;
}

}  // namespace

std::string Abilities::flavour() const {
  if (matrix) {
    return "matrices";
  }
  return integer_dots ? "dots" : "plain";
}

Abilities abilities_of(const vk::raii::Instance& instance, const vk::raii::PhysicalDevice& physical,
                       const fs::path& kernel_folder) {
  const vk::PhysicalDeviceProperties properties = physical.getProperties();
  Abilities abilities{
      {properties.deviceName.data(), properties.deviceType == vk::PhysicalDeviceType::eIntegratedGpu},
      properties.deviceType == vk::PhysicalDeviceType::eCpu};
  if (const std::string missing = missing_feature(physical); !missing.empty()) {
    abilities.description.obstacle = fmt::format(
        "needs {}, which this driver lacks. Update the driver, or give a build with --engine", missing);
    return abilities;
  }
  const auto families = physical.getQueueFamilyProperties();
  abilities.queue_family = choose_queue_family({families.begin(), families.end()});
  const std::set<std::string> extensions = usable_extensions(physical);
  if (extensions.contains(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
    abilities.description.free_bytes = free_bytes_of(physical);
  }
  choose_lanes(physical, extensions.contains(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME), abilities);
  abilities.integer_dots =
      extensions.contains(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME) &&
      features_of<vk::PhysicalDeviceShaderIntegerDotProductFeaturesKHR>(physical).shaderIntegerDotProduct ==
          VK_TRUE;
  const auto later = features_of<vk::PhysicalDeviceVulkan12Features>(physical);
  if (extensions.contains(matrix_extension) && abilities.integer_dots && abilities.full_subgroups &&
      (later.shaderFloat16 & later.vulkanMemoryModel) == VK_TRUE &&
      has_real_matrix_units(
          properties_of<vk::PhysicalDeviceDriverProperties>(physical),
          properties_of<vk::PhysicalDeviceShaderIntegerDotProductPropertiesKHR>(physical))) {
    abilities.matrix = matrix_shape(instance, *physical, abilities.lanes);
  }
  if (abilities.matrix && !fs::exists(kernel_folder / abilities.flavour())) {
    abilities.matrix.reset();
    abilities.description.blind_spot =
        "Its cooperative matrices were not tried, since this gfxcheck was built with a glslang older than "
        "13.";
  }
  return abilities;
}

vk::raii::Device create_device(const vk::raii::PhysicalDevice& physical, const Abilities& abilities) {
  std::vector<const char*> extensions;
  vk::PhysicalDeviceFeatures2 features;
  const auto enable = [&](auto& structure, const char* extension) {
    structure.pNext = std::exchange(features.pNext, &structure);
    if (extension != nullptr) {
      extensions.push_back(extension);
    }
  };
  const auto matrices = static_cast<VkBool32>(abilities.matrix.has_value());
  features.features.setShaderInt16(VK_TRUE).setShaderInt64(VK_TRUE);
  auto first = vk::PhysicalDeviceVulkan11Features().setStorageBuffer16BitAccess(VK_TRUE);
  auto later = vk::PhysicalDeviceVulkan12Features().setShaderFloat16(matrices).setVulkanMemoryModel(matrices);
  later.setShaderInt8(VK_TRUE).setStorageBuffer8BitAccess(VK_TRUE).setBufferDeviceAddress(VK_TRUE);
  vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT sizes(static_cast<VkBool32>(abilities.chooses_lanes),
                                                         static_cast<VkBool32>(abilities.full_subgroups));
  vk::PhysicalDeviceShaderIntegerDotProductFeaturesKHR dots(VK_TRUE);
  MatrixFeatures matrix;
  enable(first, nullptr);
  enable(later, nullptr);
  if (abilities.chooses_lanes || abilities.full_subgroups) {
    enable(sizes, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  }
  if (abilities.integer_dots) {
    enable(dots, VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
  }
  if (abilities.matrix) {
    enable(matrix, matrix_extension);
  }
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, abilities.queue_family, 1, &priority);
  return physical.createDevice(vk::DeviceCreateInfo()
                                   .setQueueCreateInfos(queue)
                                   .setPEnabledExtensionNames(extensions)
                                   .setPNext(&features));
}

}  // namespace gfxcheck::vulkan
