#include "golden/canary.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "golden/canary_keys.hpp"
#include "golden/expert_votes.hpp"
#include "model/architecture.hpp"
#include "model/projectors.hpp"
#include "support/system.hpp"

namespace gfxcheck {
namespace {

// Far from 0 and of either sign, so that no stand-in value passes for it.
float signed_unit(Random& random) {
  const float size = random.between(0.6F, 1.35F);
  return random.sign() * size;
}

// As llama.cpp's quantiser does, it takes another format for rows that are not whole blocks.
std::string format_for_rows(const std::string& wanted, size_t columns) {
  const Format* format = find_format(wanted);
  return format == nullptr || columns % format->block_values == 0 ? wanted : "Q8_0";
}

// Writes each tensor that an architecture declares.
class CanaryTensors : public TensorSource {
public:
  CanaryTensors(const Recipe& recipe, RandomModel& model) : recipe_(recipe), model_(model), votes_(recipe) {}

  bool has(const std::string& name) const override {
    return (name == "output.weight" && !recipe_.ties_output) ||
           (name == "rope_freqs.weight" && !rope_divisors(recipe_).empty()) ||
           recipe_.has_optional_tensor(name);
  }

  std::variant<const Tensor*, std::string> take(const std::string& name, const Shape& shape,
                                                const Draw& draw) override {
    using enum Draw::Kind;
    in_last_layer_ = name.starts_with(fmt::format("blk.{}.", recipe_.layers - 1));
    if (draw.kind == matrix || draw.kind == experts || draw.kind == exact_matrix) {
      model_.add_matrix(name, shape, format_for_rows(next_format(name, draw), shape[0]), gain_of(draw),
                        silent_in(draw), draw.run);
    } else if (draw.kind == embeddings) {
      model_.add_values(name, shape, "F16", embedding_values(draw));
    } else {
      model_.add_values(name, shape, "F32", values_for(draw, shape));
    }
    return &declared_.emplace_back(Tensor{.shape = shape});
  }

  void ignore(const std::string& /*prefix*/) override {}

private:
  std::string next_format(const std::string& name, const Draw& draw) {
    if (draw.kind == Draw::Kind::exact_matrix) {
      return "F32";
    }
    if (draw.kind == Draw::Kind::experts && !recipe_.expert_format.empty()) {
      return recipe_.expert_format;
    }
    if (name.starts_with("blk.") && !recipe_.mixed_formats.empty()) {
      return recipe_.mixed_formats[mixed_matrices_++ % recipe_.mixed_formats.size()];
    }
    return recipe_.format;
  }

  float gain_of(const Draw& draw) const {
    if (draw.feeds == Draw::Feeds::attention_scores) {
      const bool is_special = in_last_layer_ && recipe_.last_sharpness != 0;
      return draw.gain * std::sqrt(is_special ? recipe_.last_sharpness : recipe_.sharpness);
    }
    return draw.kind == Draw::Kind::norm && draw.feeds == Draw::Feeds::residual ? draw.gain * recipe_.residual
                                                                                : draw.gain;
  }

  // How many of its first outputs must be 0, to leave the votes as they are.
  size_t silent_in(const Draw& draw) const {
    return draw.feeds == Draw::Feeds::residual ? votes_.reserved() : 0;
  }

  RandomModel::Values embedding_values(const Draw& draw) const {
    const bool is_main = draw.feeds == Draw::Feeds::residual;
    return [scale = (is_main ? recipe_.residual : 1) / draw.gain, reserved = silent_in(draw), votes = votes_](
               Random& random, size_t, size_t column) mutable {
      if (column == 0 && reserved != 0) {
        votes.shuffle(random);
      }
      return scale * (column < reserved ? votes.vote(column, random) : random.bell());
    };
  }

  RandomModel::Values values_for(const Draw& draw, const Shape& shape) const {
    const float gain = gain_of(draw);
    switch (draw.kind) {
      case Draw::Kind::norm:
        return [gain, run = draw.run != 0 ? draw.run : shape[0],
                plain = draw.feeds == Draw::Feeds::router ? votes_.reserved() : 0](Random& random, size_t,
                                                                                   size_t column) {
          return column % run < plain ? 1 : gain * signed_unit(random);
        };
      case Draw::Kind::bias:
        return [gain, silent = silent_in(draw)](Random& random, size_t, size_t column) {
          return column < silent ? 0 : gain * signed_unit(random);
        };
      case Draw::Kind::router:
        return [order = votes_](Random& random, size_t expert, size_t column) mutable {
          if (expert == 0 && column == 0) {
            order.shuffle(random);
          }
          return column == order.column_for(expert) ? 1.5F : 0.01F * random.bell();
        };
      case Draw::Kind::picking_biases:
        return
            [biases = std::vector<float>(votes_.reserved())](Random& random, size_t, size_t expert) mutable {
              if (expert == 0) {
                biases = picking_biases(biases.size(), random);
              }
              return biases[expert];
            };
      case Draw::Kind::keeps_votes:
        return [votes = votes_.reserved(), size = gain / std::sqrt(static_cast<float>(shape[0]))](
                   Random& random, size_t row, size_t column) {
          return row < votes ? static_cast<float>(row == column) : size * random.bell();
        };
      case Draw::Kind::steady:
        // Most votes are against, so their sum is well below 0.
        return [votes = votes_.reserved(), run = draw.run, band = recipe_.indexer_band](Random&, size_t row,
                                                                                        size_t column) {
          const bool is_in_band =
              run == 0 || (std::cmp_greater_equal(row % run, band[0]) && std::cmp_less(row % run, band[1]));
          return is_in_band && column < votes ? -0.125F : 0;
        };
      case Draw::Kind::sinks:
        // Near the logarithm of the keys' total weight, so that a sink takes a real share.
        return [](Random& random, size_t, size_t) { return 5.5F + 2.5F * signed_unit(random); };
      case Draw::Kind::rope_divisors:
        return [divisors = rope_divisors(recipe_)](Random&, size_t, size_t pair) { return divisors[pair]; };
      default:
        return [draw](Random& random, size_t, size_t) { return random.between(draw.gain, draw.highest); };
    }
  }

  const Recipe& recipe_;
  RandomModel& model_;
  ExpertVotes votes_;
  bool in_last_layer_ = false;
  size_t mixed_matrices_ = 0;
  std::deque<Tensor> declared_;
};

void write_if_sound(RandomModel& model, const Graph& graph, const fs::path& path) {
  if (!graph.obstacles.empty()) {
    throw bad_input("a canary can't have {}. Correct its recipe.", graph.obstacles.front());
  }
  model.writer().write(path);
}

}  // namespace

bool Recipe::has_optional_tensor(const std::string& name) const {
  return std::ranges::any_of(optional_tensors,
                             [&](const std::string& glob) { return matches_glob(glob, name); });
}

void write_canary(const Recipe& recipe, uint64_t seed, const fs::path& path, std::string_view redrawn) {
  RandomModel model(recipe.architecture, seed, redrawn);
  set_canary_keys(recipe, model);
  model.add_vocabulary(recipe.vocabulary);
  CanaryTensors tensors(recipe, model);
  const Graph graph = build_graph(model.writer().metadata(), recipe.vocabulary, tensors);
  write_if_sound(model, graph, path);
  if (!recipe.projector.empty()) {
    RandomModel projector("clip", seed, redrawn);
    set_projector_keys(recipe, projector);
    CanaryTensors vision_tensors(recipe, projector);
    const VisionEncoder encoder =
        build_vision_encoder(projector.writer().metadata(), model.writer().metadata(), vision_tensors);
    write_if_sound(projector, encoder.graph, projector_beside(path, recipe));
  }
}

fs::path projector_beside(const fs::path& path, const Recipe& recipe) {
  return recipe.projector.empty() ? fs::path() : path.parent_path() / ("mmproj-" + path.filename().string());
}

}  // namespace gfxcheck
