#include "validation/judges/text_judge.hpp"

#include <cmath>

#include <gmock/gmock.h>

namespace gfxcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr float limit = 0.5F;
constexpr size_t length = 32;
const std::string fluent = "there was a girl who liked to play outside in the park";
const std::string loop = "timerererererererererererererere";

// The reference would not write the first `unlikely` tokens, and finds the others a near-tie.
std::vector<std::string> faults_of(const std::string& text, size_t unlikely,
                                   const Generation& generation = {}) {
  std::vector<ReferenceScore> scores(length, {.of_chosen = -1.2F, .of_best = -1});
  std::fill_n(scores.begin(), unlikely, ReferenceScore{.of_chosen = -9, .of_best = -1});
  const TextResult result{
      .text = text, .reference_text = fluent, .tokens = length, .disputed = count_disputed(scores, limit)};
  return classes_of(judge_text(generation, scores, limit, result), Severity::fault);
}

TEST(TextJudge, PassesWhatTheReferenceWouldWriteEvenALoop) {
  EXPECT_THAT(faults_of(fluent, 0), IsEmpty());
  EXPECT_THAT(faults_of(loop, 0), IsEmpty());
}

TEST(TextJudge, TellsLoopsFromGibberishFromOneWrongToken) {
  EXPECT_THAT(faults_of(loop, 3), ElementsAre("looping"));
  EXPECT_THAT(faults_of(fluent, 10), ElementsAre("gibberish"));
  EXPECT_THAT(faults_of(fluent, 1), ElementsAre("wrong-logits"));
}

TEST(TextJudge, ExcusesAFewDisputesInTextThatWasSplitAgain) {
  EXPECT_THAT(faults_of(fluent, 2, {.from_text = true}), IsEmpty());
  EXPECT_THAT(faults_of(fluent, 10, {.from_text = true}), ElementsAre("gibberish"));
}

TEST(TextJudge, HoldsLogProbabilitiesToTheReference) {
  EXPECT_THAT(faults_of(fluent, 0, {.log_probabilities = std::vector(length, -1.3F)}), IsEmpty());
  EXPECT_THAT(faults_of(fluent, 0, {.log_probabilities = std::vector(length, -0.1F)}),
              ElementsAre("wrong-logits"));
  EXPECT_THAT(faults_of(fluent, 0, {.log_probabilities = std::vector(length, NAN)}),
              ElementsAre("non-finite"));
}

}  // namespace
}  // namespace gfxcheck
