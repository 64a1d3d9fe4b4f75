#pragma once

#include "matrix/matrix.hpp"

// An engine may be a whole release, with an archive for each family of GPUs. The archives are on GitHub, or
// in a folder.
namespace gfxcheck {

// Makes the engine the build at `path`. If the engine has an `asset` and `path` is no build, `path` is the
// folder of its archives.
void use_path(EngineEntry& engine, const std::string& path);

// `pin` is a release's tag, or a folder of archives. For an engine with no release, it is a path or a URL.
void pin_engine(EngineEntry& engine, const std::string& pin);

// Finds each target's archive, for those of the named engines that have archives. The engines of one
// repository that are not pinned all get the same release. Trouble becomes an engine's or an archive's
// `problem`.
void find_archives(Matrix& matrix, const std::set<std::string>& engines);

}  // namespace gfxcheck
