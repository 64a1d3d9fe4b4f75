#pragma once

#include "cli/commands.hpp"
#include "runners/follow_up.hpp"

// Carries out the arguments that the matrix commands and the gate share.
namespace gfxcheck::cli {

inline constexpr const char* index_name = "history.sqlite";

// With its engines pinned.
Matrix load_matrix(const MatrixArguments& arguments);
// Only the cells that were asked for.
MatrixPlan plan_of(const Matrix& matrix, const MatrixArguments& arguments);
// Tells the user if it finds none, or one that is not the newest.
void find_release_aloud(EngineEntry& engine);
void find_releases(Matrix& matrix, const std::vector<Cell>& cells);

void write_if_named(const std::string& path, const std::string& text);
// Prints the result, and writes it in the other forms that were asked for.
ExitCode show_matrix(const MatrixArguments& arguments, const MatrixResult& result,
                     const std::optional<News>& news);

}  // namespace gfxcheck::cli
