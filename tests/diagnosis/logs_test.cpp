#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "diagnosis/logs/log_reader.hpp"
#include "fixtures.hpp"

namespace gfxcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Explanation explained(std::string_view log) {
  LogReader reader;
  reader.feed(log);
  return reader.finish();
}

std::vector<std::string> faults_in(std::string_view log) {
  return classes_of(explained(log).findings, Severity::fault);
}

TEST(Signatures, EachExampleGivesItsOwnCauseAndRemedy) {
  for (const Signature& signature : log_signatures()) {
    EXPECT_THAT(signature.examples, testing::Not(IsEmpty())) << signature.kind;
    EXPECT_THAT(signature.remedy, testing::EndsWith(".")) << signature.kind;
    for (const std::string& example : signature.examples) {
      const Findings findings = explained("start\r\n" + example + "\r\nend").findings;
      const auto own = std::ranges::find(findings, signature.cause, &Finding::message);
      ASSERT_NE(own, findings.end()) << example;
      EXPECT_EQ(has_fault(findings), signature.role != Signature::Role::warning) << example;
      EXPECT_THAT(example, testing::HasSubstr(own->evidence.at(0)));
    }
  }
}

TEST(Signatures, AreFoundAmongAnyBytes) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string noise(random.below(500), ' ');
    std::ranges::generate(noise, [&] { return static_cast<char>(random.next()); });
    EXPECT_THAT(faults_in(noise), IsEmpty());
    EXPECT_THAT(faults_in(fmt::format("{0} invalid device function {0}", noise)),
                ElementsAre("missing-code-object"));
  }
}

TEST(LogReader, GivesTheSameWhereverItsInputIsCut) {
  const std::string log =
      "  Device 0: AMD Radeon 780M, gfx1103 (0x1103), VMM: no\r\n10%\r20%\r\x1b[31mROCm error: invalid "
      "\x1b[1mdevice\x1b[0m function\nAvailable devices:\r\n  (none)";
  ASSERT_THAT(faults_in(log), ElementsAre("missing-code-object", "no-device"));
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    LogReader reader;
    for (size_t at = 0, size = 0; at < log.size(); at += size) {
      size = 1 + random.below(20);
      reader.feed(log.substr(at, size));
    }
    EXPECT_EQ(to_json(reader.finish()), to_json(explained(log)));
  }
}

TEST(LogReader, FindsAFaultAnywhereInALineWithNoEnd) {
  const std::string fault = " vk::Queue::submit: ErrorDeviceLost ";
  for (size_t cut = 0; cut < fault.size(); ++cut) {
    LogReader reader;
    reader.feed(std::string(100'000, '.') + fault.substr(0, cut));
    reader.feed(fault.substr(cut) + std::string(100'000, '.'));
    const Findings findings = reader.finish().findings;
    ASSERT_THAT(classes_of(findings, Severity::fault), ElementsAre("device-lost")) << cut;
    EXPECT_LT(findings.front().evidence.front().size(), 500);
  }
}

TEST(LogReader, CountsASymptomOnlyWhereNoCauseIsNear) {
  const std::string cause = "ROCm error: out of memory\n";
  const std::string symptom = "ggml.c:5: GGML_ASSERT(buffer) failed\n";
  const std::string ending = "Aborted (core dumped)\n";
  std::string between;
  for (int line = 0; line < 40; ++line) {
    between += fmt::format("slot {} released\n", line);
  }
  EXPECT_THAT(faults_in(cause + symptom + ending), ElementsAre("out-of-memory"));
  EXPECT_THAT(faults_in(symptom + cause), ElementsAre("out-of-memory"));
  EXPECT_THAT(faults_in(cause + between + symptom + ending), ElementsAre("out-of-memory", "assertion"));
  EXPECT_THAT(faults_in(between + ending), ElementsAre("crash"));
}

TEST(LogReader, ExcusesABackEndWithNoGpuIfAnotherHasOne) {
  const std::string log = "ggml_cuda_init: failed to initialize ROCm: no ROCm-capable device is detected\n";
  EXPECT_THAT(faults_in(log), ElementsAre("no-device"));
  EXPECT_THAT(faults_in(log + "load_tensors:      Vulkan0 model buffer size =  4403.49 MiB\n"), IsEmpty());
}

TEST(QuotedOutput, ShowsGibberishAndLoops) {
  const auto repeated = [](std::string_view text, int times) {
    return fmt::format("{}", fmt::join(std::vector(times, text), ""));
  };
  const std::map<std::string, std::string> classes{
      {"> Hi\n" + repeated("G", 31), "gibberish"},
      {R"({"content":")" + repeated("?", 20) + "\"}", "gibberish"},
      {repeated("{\"model\":\"a\",\"response\":\"#\",\"done\":false}\n", 40), "gibberish"},
      {repeated("<unused24>", 12), "gibberish"},
      {"ableчески的tionعلى 한ного parentстью", "gibberish"},
      {"The capital is" + repeated(" the", 30), "looping"},
      {"Okay." + repeated(" I need to think about what the user wants.", 5), "looping"},
      {repeated("The capital of France is Paris.\n", 8), "looping"}};
  for (const auto& [log, kind] : classes) {
    EXPECT_THAT(faults_in(log), ElementsAre(kind)) << log;
  }
  for (const std::string& log :
       {repeated(".", 90), repeated("=", 90), "pulling 6a07: 100% " + repeated("?", 40),
        "token_type arr[i32,32000] = [" + repeated("1, ", 40), "key: " + repeated("A", 60),
        repeated("| ------ ", 12), repeated("Waiting for the server to start.\n", 20),
        "pulling 100% " + repeated("Γûê", 30), "pulling 100% " + repeated("â–ˆ", 30),
        repeated("0xffffffff ", 16), std::string("Привет, это llama.cpp на видеокарте AMD. 你好，世界。")}) {
    EXPECT_THAT(faults_in(log), IsEmpty()) << log;
  }
}

}  // namespace
}  // namespace gfxcheck
