#include "dashboards/sharing/privacy.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "fixtures.hpp"

namespace gfxcheck {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string scrubbed(const std::string& text, const PrivateWords& known = {}) {
  Json report{{"logs", {{"a.log", text}}}};
  scrub(report, known);
  return report["logs"]["a.log"];
}

const Pairs private_lines{
    {"load /home/zoltana/m/a.gguf for Zoltana", "load <path>/a.gguf for <user>"},
    {"load '/mnt/acme/x/a.gguf'", "load '<path>/a.gguf'"},
    {R"(load C:\Users\Zoltana Quarz\My Models\a.gguf)", R"(load <path>\a.gguf)"},
    {R"(load D:\work\acme\a.gguf)", R"(load <path>\a.gguf)"},
    {R"(load \\nas7\share\a.gguf from nas7)", R"(load <path>\a.gguf from <host>)"},
    {"zoltana@quarzbox:~$ ls", "<user>@<host>:~$ ls"},
    {"mail zoltana@example.org now", "mail <address> now"},
    {"GET http://me:pw@quarzbox:8080/v/a.zip?sig=1 at quarzbox", "GET <url>/a.zip at <host>"},
    {"GET https://huggingface.co/a/b.gguf?token=abc", "GET https://huggingface.co/a/b.gguf"},
    {"from 192.168.1.20:80, 10.0.0.1 10.0.0.2.", "from <address>:80, <address> <address>."},
    {"from fe80::1ff:fe23:4567 and aa:bb:cc:00:11:22", "from <address> and <address>"},
    {"on gpu7.lab.internal", "on <host>"},
    {"run --rpc quarzbox:50052 -ngl 9", "run --rpc <host>:50052 -ngl 9"},
    {"run --api-key hunter22 then hunter22", "run --api-key <secret> then <secret>"},
    {"Authorization: Bearer abc.def-123", "Authorization: <secret>"},
    {"-H 'Proxy-Authorization: Basic em9sdGFuYTpwdw==' -v", "-H 'Proxy-Authorization: <secret>' -v"},
    {"Cookie: a=1; session=x9", "Cookie: <secret>"},
    {"DB_PWD=x1 MYSQL_PASS=a!b", "DB_PWD=<secret> MYSQL_PASS=<secret>"},
    {R"(password="two words" --password 'three more words' ok)",
     R"(password="<secret>" --password '<secret>' ok)"},
    {R"(API_KEY="a b" HF_TOKEN=x)", R"(API_KEY="<secret>" HF_TOKEN=<secret>)"},
    {"USER=zoltana then zoltana", "USER=<user> then <user>"},
    {"[zoltana@quarzbox build]$ ls", "[<user>@<host> build]$ ls"},
    {"zoltana@quarzbox ~ % ls", "<user>@<host> ~ % ls"},
    {"Dec 27 10:00:01 quarzbox kernel: amdgpu: reset", "Dec 27 10:00:01 <host> kernel: amdgpu: reset"},
    {"2026-12-27T10:00:01+01:00 node7 ollama[12]: ok", "2026-12-27T10:00:01+01:00 <host> ollama[12]: ok"},
    {"HTTPS_PROXY=http://proxy.acme.example:80 via proxy", "HTTPS_PROXY=<url> via <host>"},
    {"MY_TOKEN=abcdefgh password: x1", "MY_TOKEN=<secret> password: <secret>"},
    {"use hf_" + std::string(30, 'a'), "use <secret>"},
    {"use a1" + std::string(38, 'b'), "use <secret>"},
    {"Uuid: GPU-1a2b3c4d5e6f7a8b", "Uuid: <id>"},
    {"dev 12345678-1234-1234-1234-123456789abc", "dev <id>"},
    {"Serial Number: PCB0123-45, unique_id=0x12ab", "Serial Number: <id>, unique_id=<id>"},
};

TEST(Privacy, EachKindIsRemoved) {
  for (const auto& [line, clean] : private_lines) {
    EXPECT_EQ(scrubbed(line), clean);
  }
}

TEST(Privacy, WhatDiagnosesAFaultIsKept) {
  for (const char* line :
       {"/opt/rocm-6.3.3/lib/libamdhip64.so.6.3.60303", "/usr/lib/x86_64-linux-gnu/libvulkan_radeon.so",
        "cannot open /dev/kfd", R"(C:\Windows\System32\amdhip64_6.dll)",
        R"(C:\Program Files\AMD\ROCm\6.4\bin\amdhip64_6.dll)",
        "amdgpu 0000:03:00.0: ring timeout at 12:34:56",
        "print_info: EOS token = 151643 '<|end|>', n_tokens = 123456789", "tokenizer.ggml.model = gpt2",
        "std::vector<float>::at, a/b and 1.5 t/s", "NaN in prompt, from token 129",
        "host buffer: 12 MiB, no_host = false", "PWD=/usr/lib, the first pass: 3 ms",
        "[    1.500000] amdgpu kernel module", "https://github.com/ggml-org/llama.cpp/pull/17869"}) {
    EXPECT_EQ(scrubbed(line), line);
  }
}

TEST(Privacy, AHostsNameDoesNotSpoilTheNameOfAVariable) {
  Json report{{"variables", {{"HTTPS_PROXY", "http://proxy.acme.example:80"}}}};
  scrub(report, {});
  EXPECT_EQ(report["variables"], (Json{{"HTTPS_PROXY", "<url>"}}));
}

TEST(Privacy, ANameDoesNotSpoilTheReportsOwnWords) {
  const Json before{{"status", "pass"},
                    {"sha256", std::string(64, 'a')},
                    {"driver_version", "32.0.21.1"},
                    {"detail", "passed, maximum"}};
  Json report = before;
  report["kernel"] = "6.8.0-max";
  EXPECT_EQ(scrub(report, {.users = {"pass", "max", "aaaaaa", "root"}}), (Removals{{"user", 1}}));
  EXPECT_EQ(report["kernel"], "6.8.0-<user>");
  report.erase("kernel");
  EXPECT_EQ(report, before);
}

TEST(Privacy, SecretsInFlagsAndVariablesAreRemovedEverywhere) {
  Json report{{"engine", {{"flags", {"-hft", "abc", "--api-key=two words"}}}},
              {"env", {{"MY_SECRET", "xyzzy"}}},
              {"detail", "abc, two words, xyzzy"}};
  scrub(report, {});
  EXPECT_EQ(report["detail"], "<secret>, <secret>, <secret>");
  EXPECT_THAT(without_secrets({"--top-k", "1", "--hf-token", "a", "HF_TOKEN=b"}),
              testing::ElementsAre("--top-k", "1", "--hf-token", "<secret>", "HF_TOKEN=<secret>"));
}

// A pull request is checked by scrubbing it again.
TEST(Privacy, ASecondTimeChangesNothing) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (int line = 0; line < 3; ++line) {
      text += private_lines[random.below(private_lines.size())].first + " \n:/"[random.below(4)];
    }
    std::string damaged = mutated(text, text.size(), random);
    std::erase_if(damaged, [](char letter) { return static_cast<unsigned char>(letter) >= 0x80; });
    const std::string once = scrubbed(damaged);
    EXPECT_EQ(scrubbed(once), once) << damaged;
  }
}

}  // namespace
}  // namespace gfxcheck
