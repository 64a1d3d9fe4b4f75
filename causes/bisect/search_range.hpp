#pragma once

#include "causes/bisect/bisection.hpp"

namespace gfxcheck::bisect {

struct Candidate {
  std::string name;
  std::string subject;
  // Why it can't be tested, if that is known beforehand.
  std::string obstacle;
};

// What is searched.
struct SearchRange {
  std::vector<Candidate> candidates;
  Parents parents;
  // Makes a candidate ready, and points the check at it. It returns why it could not, if it could not.
  std::function<std::optional<std::string>(size_t candidate, CheckRequest& check)> prepare;
};

// The revisions as the history orders them, whichever of them is the good one.
struct Ends {
  std::string older;
  std::string newer;
};

SearchRange range_of_list(const BisectRequest& request, const Runtime& runtime);
SearchRange range_of_releases(const BisectRequest& request, const Ends& ends, const std::string& backend);
// It compiles in a clone under `folder`, and only reads the user's repository.
SearchRange range_of_commits(const BisectRequest& request, const Ends& ends, const std::string& backend,
                             const fs::path& folder);

// As `prepare`, for a folder, an archive or a URL.
std::optional<std::string> use_build(const std::string& source, CheckRequest& check);

// The commit that a repository has checked out.
std::string head_of(const fs::path& repository);

Error ends_swapped(const Ends& ends);

}  // namespace gfxcheck::bisect
