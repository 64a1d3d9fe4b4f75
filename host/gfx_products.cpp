#include "host/gfx_products.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "embedded/gfx_products_json.hpp"
#include "support/json_input.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

const ParsedJson& table() {
  static const ParsedJson document =
      parse_json(embedded::gfx_products_json, "gfx_products.json", JsonComments::allowed);
  return document;
}

std::string bare_name(std::string name) {
  RE2::GlobalReplace(&name, R"((?i)\(.*?\)|\b(amd|graphics)\b)", " ");
  return join(split(lower_case(name), " "), " ");
}

}  // namespace

std::vector<std::string> products_of(const std::string& processor) {
  return table().contains(processor) ? texts_at(table()[processor], "/products") : Words();
}

std::string processor_of_device(const std::string& description, const std::string& pci_id) {
  std::string chip;
  RE2::PartialMatch(description, R"(\(RADV (\w+?)(?:_R\d)?\))", &chip);
  if (chip.starts_with("GFX") && table().contains(lower_case(chip))) {
    return lower_case(chip);
  }
  // From the surest sign to the least sure.
  for (const auto& [sign, value] :
       {std::pair("/pci", pci_id), {"/chips", chip}, {"/products", description}}) {
    for (const auto& [processor, signs] : table().items()) {
      if (std::ranges::count(texts_at(signs, sign), bare_name(value), bare_name) != 0) {
        return processor;
      }
    }
  }
  return "";
}

}  // namespace gfxcheck
