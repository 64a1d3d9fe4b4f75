#pragma once

#include "dashboards/report_file.hpp"
#include "dashboards/sharing/privacy.hpp"

namespace gfxcheck {

// A report as it is shared: with its logs and causes, and nothing private.
struct Sharing {
  bool as_runner = false;
  // Keep the user's own prompt, and what was written after it.
  bool with_prompt = false;
};

struct Submission {
  // Exactly what is shown, written or sent. It is ASCII.
  std::string text;
  Removals removed;
  // Its id at a collector. In a reports repository, this is its file's name.
  std::string id;

  std::string file_name() const { return id + ".json"; }
};

// Only a holder of a collector's token speaks for a runner.
Submission prepare_submission(const fs::path& path, const Causes& causes, Sharing sharing);

// Refuses a file that is not as `submit --file` writes it.
void verify_submission(const fs::path& file);

struct Receipt {
  std::string url;
  std::string origin;
  bool duplicate = false;
};

// Refuses what is no URL, and one to which a token would go unencrypted.
void require_collector_url(const std::string& url, bool with_token);
Receipt post_submission(const Submission& submission, const std::string& url, const std::string& token);

}  // namespace gfxcheck
