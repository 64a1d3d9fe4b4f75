#include "host/products/products.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "host/machine.hpp"
#include "host/products/systemd_service.hpp"
#include "host/runtime.hpp"
#include "support/text.hpp"

namespace gfxcheck {

Environment LlamaCopy::applied_to(Environment environment) const {
  for (const auto& [name, value] : variables) {
    environment[name] = value;
  }
  for (const fs::path& folder : std::views::reverse(library_path)) {
    prepend_to_list(environment, os.library_path, folder.string());
  }
  return environment;
}

std::span<const Product* const> products() {
  static constexpr std::array all{&ollama_product, &lmstudio_product, &lemonade_product};
  return all;
}

const Product* product_named(const std::string& source) {
  const auto found = std::ranges::find(products(), lower_case(source), &Product::name);
  return found != products().end() && !fs::is_directory(source) ? *found : nullptr;
}

Environment environment_for(const std::string& source) {
  Environment environment = current_environment();
  const Product* product = product_named(source);
  if (product != nullptr && !product->service.empty()) {
    const Environment of_service = service_environment(machine_root(), std::string(product->service));
    environment.merge(result_changing_variables(of_service));
    // The product's own settings, such as OLLAMA_VULKAN, may choose among its copies.
    std::ranges::copy_if(
        of_service, std::inserter(environment, environment.end()),
        [&](const auto& variable) { return lower_case(variable.first).starts_with(product->name); });
  }
  return environment;
}

LlamaCopies copies_around(const ServerProgram& server, const Environment& environment) {
  for (const Product* product : products()) {
    if (LlamaCopies copies = product->copies_around(server, environment); !copies.empty()) {
      return copies;
    }
  }
  return {{server}};
}

}  // namespace gfxcheck
