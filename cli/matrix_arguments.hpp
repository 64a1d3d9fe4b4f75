#pragma once

#include "cli/commands.hpp"
#include "cli/posting.hpp"

// Carries out the arguments that the matrix commands and the gate share.
namespace gfxcheck::cli {

inline constexpr const char* index_name = "history.sqlite";

// With its engines pinned.
Matrix load_matrix(const MatrixArguments& arguments);
// Only the cells that were asked for.
MatrixPlan plan_of(const Matrix& matrix, const MatrixArguments& arguments);
// Finds the archives of those engines, and tells the user of any trouble.
void find_archives_aloud(Matrix& matrix, const std::set<std::string>& engines);
void tell_of_archives(const Matrix& matrix);
std::set<std::string> engines_of(const std::vector<Cell>& cells);

void write_if_named(const std::string& path, const std::string& text);
// Prints the result, and writes it in the other forms that were asked for.
ExitCode show_matrix(const MatrixArguments& arguments, const MatrixResult& result,
                     const std::optional<News>& news, const std::optional<Posting>& posting = std::nullopt);

}  // namespace gfxcheck::cli
