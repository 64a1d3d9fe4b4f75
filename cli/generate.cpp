#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "engine/builtin/cpu/cpu_backend.hpp"
#include "engine/model/tokenizer.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "validation/json_output.hpp"
#include "validation/subject.hpp"

namespace gfxcheck::cli {

ExitCode generate(const GenerateArguments& arguments) {
  if (lower_case(arguments.device) != "cpu") {
    throw bad_input("the built-in engine has no device {}. Use --device CPU.", arguments.device);
  }
  const Gguf model(find_model(arguments.model));
  const Graph graph = build_graph(model);
  const std::unique_ptr<Tokenizer> tokenizer = Tokenizer::of(model.metadata());
  if (!graph.obstacles.empty() || !tokenizer) {
    throw bad_input("the built-in engine lacks {}. Use llama.cpp for this model.",
                    graph.obstacles.empty() ? "this model's tokenizer" : graph.obstacles.front());
  }
  const Tokens prompt = tokenizer->encode(arguments.prompt);
  if (prompt.empty()) {
    throw bad_input("the prompt is empty, and this model has no start token. Give some text.");
  }
  Tokens tokens;
  CpuBackend backend(graph);
  if (!arguments.json) {
    fmt::print("{}", arguments.prompt);
  }
  generate_greedily(backend, prompt, [&](Token token) {
    throw_if_interrupted();
    if (tokenizer->ends_text(token)) {
      return false;
    }
    tokens.push_back(token);
    if (!arguments.json) {
      const std::string piece = tokenizer->decode({&token, 1});
      fmt::print("{}", replace_all(piece, "\x1b", "\\x1b"));
      std::fflush(stdout);
    }
    return std::ssize(tokens) < arguments.tokens;
  });
  fmt::print("{}", arguments.json ? json_text({{"format", 1},
                                               {"prompt_tokens", prompt},
                                               {"tokens", tokens},
                                               {"text", tokenizer->decode(tokens)}})
                                  : "\n");
  return ExitCode::pass;
}

}  // namespace gfxcheck::cli
