#pragma once

#include <set>

#include "support/text.hpp"
#include "validation/checked_model.hpp"

namespace gfxcheck {

// --op's words, such as {"mul_mat", "Q4_K"}, as "MUL_MAT:q4_K". Refuses a format that ggml lacks.
Words read_operation_choice(const Words& words);

// The ggml operations that llama.cpp is expected to run for a model, such as "MUL_MAT q4_K". They follow from
// our own graph of it. Older builds do some of them in another way.
class ExpectedOperations {
public:
  explicit ExpectedOperations(const Gguf& model);

  // Nothing is known of a model that the reference lacks, so it may reach any.
  bool is_unknown() const { return is_unknown_; }
  std::set<std::string> with(const Settings& settings) const;

private:
  std::set<std::string> operations_;
  bool is_unknown_ = false;
};

// Tells which cases reach one of the `wanted` operations, and remembers what all of them reach.
class OperationFilter {
public:
  explicit OperationFilter(Words wanted) : wanted_(std::move(wanted)) {}

  // Says of each of this model's settings whether they reach one. With none wanted, all do.
  std::function<bool(const Settings&)> for_model(const Gguf& model);
  // Refuses a wanted operation that no model so far has reached.
  void require_all_reached() const;

private:
  Words wanted_;
  std::set<std::string> seen_;
  bool has_seen_unknown_ = false;
};

}  // namespace gfxcheck
