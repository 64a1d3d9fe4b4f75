#pragma once

#include <span>

#include "host/products/llama_copy.hpp"

// Programs that run llama.cpp inside. Each lists its copies in the order in which it would choose them.
namespace gfxcheck {

struct Product {
  // What --engine calls it.
  std::string_view name;
  std::string_view title;
  // The systemd service that runs it, if it has one.
  std::string_view service;
  // What to do if it has no copy on this machine, as a sentence.
  std::string_view remedy;
  // Those of the install on this machine.
  LlamaCopies (*installed_copies)(const Environment& environment);
  // The ways to start this server. None unless the files around it are arranged as this product does.
  LlamaCopies (*copies_around)(const ServerProgram& server, const Environment& environment);
};

extern const Product ollama_product;
extern const Product lmstudio_product;
extern const Product lemonade_product;

std::span<const Product* const> products();

// Null unless `source` is a product's name. A folder of that name wins.
const Product* product_named(const std::string& source);

// Our own environment. For a product, also what its service sets to steer the GPU, unless we have it too.
Environment environment_for(const std::string& source);

// At least one.
LlamaCopies copies_around(const ServerProgram& server, const Environment& environment);

}  // namespace gfxcheck
