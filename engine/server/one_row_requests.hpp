#pragma once

#include "engine/engine.hpp"

// A server takes a sequence's whole prompt in each request, and tells only what follows its last token.
namespace gfxcheck::server {

// The same work, with one wanted row for each segment.
Scenario as_one_row_requests(const Scenario& scenario);

// The tokens of each sequence so far.
class Histories {
public:
  // Returns the segment's sequence, which now ends with the segment.
  const Tokens& continue_with(const Segment& segment);
  // A request can drop tokens only from the end of a sequence.
  std::optional<Failure> refusal_of(const step::Forget& step);

private:
  std::map<int, Tokens> tokens_;
};

}  // namespace gfxcheck::server
