#pragma once

#include <deque>

#include "diagnosis/logs/gpu_mentions.hpp"
#include "diagnosis/logs/quoted_output.hpp"
#include "diagnosis/logs/signatures.hpp"

namespace gfxcheck {

struct Explanation {
  // One for each signature that the log shows, with its first lines.
  Findings findings;
  MentionedGpu gpu;

  // A log can show a fault, but never that there was none.
  Verdict verdict() const { return has_fault(findings) ? Verdict::fail : Verdict::untested; }
};

std::string to_json(const Explanation& explanation);

// Reads a log of any length in constant memory.
class LogReader {
public:
  void feed(std::string_view piece);
  Explanation finish();

private:
  struct Sighting {
    size_t signature = 0;
    uint64_t line_number = 0;
    std::string line;
  };

  void read_line(std::string_view line);
  void see(size_t signature, Signature::Role role, std::string_view line);
  void keep(const Sighting& sighting);
  void keep_symptoms_before(uint64_t line_number);

  std::string unfinished_line_;
  uint64_t line_number_ = 0;
  std::vector<PatternMatch> previous_matches_;
  std::optional<uint64_t> last_cause_;
  // They are dropped if a cause follows soon.
  std::deque<Sighting> recent_symptoms_;
  std::vector<std::pair<size_t, std::vector<std::string>>> evidence_;
  std::vector<bool> excused_ = std::vector<bool>(log_signatures().size());
  GpuMentions gpus_;
  QuotedOutput output_;
};

// The causes that the log of an engine that we ran shows. Whether it crashed, hung, found its device,
// used it or wrote nonsense is left out, since there is better evidence of those.
Findings read_log(std::string_view log);

}  // namespace gfxcheck
