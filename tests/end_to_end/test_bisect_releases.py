import io
import tarfile

from tests.end_to_end.test_bisect import ON_CPU, BisectTest
from tests.testbed import history, parts
from tests.testbed.github import GitHub


def archive_of(build):
    """With llama.cpp's own libraries, but not those that they need."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name in ("bin/llama-server", "libexec/llama-server", "libhabits.so"):
            archive.add(build / name, f"build/{name}")
        for library in (parts.llama(9222) / "lib").iterdir():
            if library.name.startswith(("libggml", "libllama", "libmtmd")):
                archive.add(library, f"build/lib/{library.name}")
    return packed.getvalue()


class Releases(BisectTest):
    def serve(self, releases):
        server = self.enterContext(GitHub(releases))
        self.github = {"GITHUB_API_URL": server.url, "GITHUB_TOKEN": "secret"}
        return server

    def test_releases_narrow_the_search_and_only_the_last_stretch_is_compiled(self):
        repository = self.new_history()
        repository.git("tag", "b100")
        repository.git("tag", "b200", repository.pad(20))
        culprit = repository.commit(wrong=history.WRONG)
        repository.git("tag", "b210", repository.pad(2))
        repository.git("tag", "b300", repository.pad(20))
        good, bad = (archive_of(repository.package(tag, self.folder / tag)) for tag in ("b100", "b300"))
        releases = {f"b{number}": {"notes.txt": b"none"} for number in range(1, 400)}
        for number, archive in ((100, good), (150, good), (200, good), (210, bad), (250, bad), (300, bad)):
            releases[f"b{number}"][f"llama-b{number}-bin-ubuntu-x64.tar"] = archive
        releases["v0.5.0"] = {"nightly-tag.txt": b"b100\n"}
        server = self.serve(releases)
        server.prereleases = {tag for tag in releases if tag.startswith("b")}
        repository.git("tag", "v0.5.0", "b100")
        server.interruptions = [(429, {"Retry-After": "1"}, b""), GitHub.limit_used_up(1)]
        words = ["--releases=old/name", "--good=v0.5.0", "--bad=b300", "--repo", repository.folder, *ON_CPU]

        words.append(f"--env=LD_LIBRARY_PATH={parts.llama(9222) / 'lib'}")

        # With the digest known, an archive that is already unpacked is not fetched again.
        releases["b210"]["llama-b210-bin-ubuntu-x64.tar"] = bad + b"\0"
        server.broken_downloads = {"b210"}
        stopped = self.gfxcheck("bisect", *words, **self.github)
        self.assertEqual(stopped.status, 125, stopped.errors)
        self.assertRegex(stopped.errors, "steps so far are kept(.|\n)*cannot download.*503")

        server.broken_downloads = set()
        found = self.bisect(*words, **self.github)
        self.assertNotIn("Testing the bad end, b300", self.progress)
        self.assertEqual(found["first_bad"], culprit)
        stretch = repository.git("rev-list", "b200~1..b210").split()
        compiled = [log.stem for log in self.folder.glob("gfxcheck-out/*/builds/*.log")]
        self.assertLessEqual(set(compiled), set(stretch))
        self.assertEqual(
            {(path.split("/")[1], token) for path, token in server.requests},
            {
                ("repos", "Bearer secret"),
                ("repositories", "Bearer secret"),
                ("download", None),
                ("storage", None),
            },
        )

    def test_what_github_refuses(self):
        server = self.serve(
            {"b1": {}, "b2": {"a-ubuntu-vulkan-x64.zip": b"", "b-ubuntu-vulkan-x64.zip": b""}}
        )
        for words, cause in (
            (["--releases=no/such", "--good=b1", "--bad=b2"], "404"),
            (["--releases=new/name/../x", "--good=b1", "--bad=b2"], "OWNER/REPO"),
            (["--releases=new/name", "--good=b0", "--bad=b2"], "no release b0"),
            (["--releases=new/name", "--good=b2", "--bad=b1"], "Swap"),
            (["--releases=new/name", "--good=b1", "--bad=b2"], "several files"),
            (["--releases=new/name", "--good=b1", "--bad=b2", "--asset=*.7z"], "no file like"),
        ):
            with self.subTest(cause):
                self.assert_refused(cause, *words, **self.github)
        for reply, cause in (
            (GitHub.limit_used_up(3000), "rate limit.*GITHUB_TOKEN"),
            ((200, {}, b"<html>"), "not a list"),
        ):
            server.interruptions = [reply]
            result = self.gfxcheck("bisect", "--releases=new/name", "--good=b1", "--bad=b2", **self.github)
            self.assertEqual(result.status, 125)
            self.assertRegex(result.errors, cause)
