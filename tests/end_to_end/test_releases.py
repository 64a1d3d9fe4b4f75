"""Which of llama.cpp's releases a matrix gets, as upstream publishes them."""

import datetime
import json

from tests.end_to_end.matrix_case import MatrixTest
from tests.testbed.github import GitHub

# From upstream's release-publish.yml.
KINDS = (
    "ubuntu-x64",
    "ubuntu-vulkan-x64",
    "ubuntu-rocm-10.0-x64",
    "ubuntu-cuda-13.5-x64",
    "ubuntu-cuda-12.8-x64",
)


def files_of(tag, kinds=KINDS):
    names = [f"llama-{tag}-bin-{kind}.tar.gz" for kind in kinds]
    return {name: name.encode() for name in (*names, *(f"cudart-{name}" for name in names if "cuda" in name))}


class Releases(MatrixTest):
    def serve(self, releases):
        self.server = self.enterContext(GitHub(releases))
        self.write(engines={"e": {"release": "new/name", "backend": "vulkan"}}, targets={"gfx1100": {}})

    def plan(self, *words):
        return self.gfxcheck(
            "matrix", "plan", self.file, "--for=github", *words, GITHUB_API_URL=self.server.url
        )

    def pinned(self, *words):
        result = self.plan(*words)
        self.assertEqual(result.status, 0, result.errors)
        self.said = result.errors
        return json.loads(dict(line.split("=", 1) for line in result.output.splitlines())["pins"])["e"]

    def test_the_latest_is_the_highest_numbered_prerelease(self):
        stable = {"nightly-tag.txt": b"b9999\n"}
        self.serve(
            {
                "b9000": files_of("b9000"),
                "b10000": files_of("b10000"),
                "b9999": files_of("b9999"),
                "v0.7.0": stable,
            }
        )
        self.server.prereleases = {"b9999", "b10000"}
        self.assertEqual((self.pinned(), self.said), ("b10000", ""))
        self.assertEqual(self.pinned("--pin=e=v0.7.0"), "b9999")

    def test_another_projects_prerelease_is_not_its_latest(self):
        self.serve({"1.0": files_of("1.0"), "1.1-rc1": files_of("1.1-rc1")})
        self.server.prereleases = {"1.1-rc1"}
        self.assertEqual(self.pinned(), "1.0")

    def test_a_release_that_lacks_the_archive_is_not_replaced_by_an_older_one(self):
        self.serve({"b100": files_of("b100"), "b101": files_of("b101", ["ubuntu-x64"])})
        gated = self.gate("untested", reports=self.folder, GITHUB_API_URL=self.server.url)
        self.assertRegex(" ".join(gated["cells"][0]["reasons"]), "b101 .* has no file like .*--pin e=b100")
        self.assertRegex(self.plan().errors, "b101 .* has no file like")

    def test_one_that_is_still_being_uploaded_is_passed_over_aloud(self):
        self.serve({"b100": files_of("b100"), "b101": files_of("b101", ["ubuntu-x64"])})
        self.server.published["b101"] = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=2)
        self.assertEqual(self.pinned(), "b100")
        self.assertRegex(self.said, "b101 .* still being uploaded, so the engine e is b100")

    def test_of_the_cuda_archives_it_takes_that_for_the_oldest_cuda(self):
        self.serve({"b100": files_of("b100"), "b101": files_of("b101")})
        words = ["--releases=new/name", "--good=b100", "--bad=b101", "--device=CUDA0"]
        self.gfxcheck("bisect", *words, GITHUB_API_URL=self.server.url)
        fetched = [path for path, _ in self.server.requests if path.startswith("/download")]
        self.assertEqual(fetched, ["/download/b101/llama-b101-bin-ubuntu-cuda-12.8-x64.tar.gz"])
