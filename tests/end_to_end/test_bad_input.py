from tests.end_to_end.case import ProgramTest
from tests.testbed import parts


class BadInput(ProgramTest):
    def test_models(self):
        whole = self.model().read_bytes()
        pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"
        for contents, cause in (
            (whole[: len(whole) // 2], "truncated"),
            (whole[:100], "truncated"),
            (b"", "empty"),
            (b"<!DOCTYPE html><html>Not found</html>", "not a GGUF"),
            (pointer, "LFS"),
        ):
            with self.subTest(cause):
                (self.folder / "bad.gguf").write_bytes(contents)
                self.assert_refused(cause, "check", "--engine", self.folder, "--model", "bad.gguf")
        self.assert_refused("absent.gguf", "check", "--engine", self.folder, "--model", "absent.gguf")

    def test_engines(self):
        self.assert_refused("no llama.cpp", "check", "--engine", self.folder)
        self.assert_refused("absent", "check", "--engine", "absent")
        self.assertEqual(self.gfxcheck("check", "--engine", self.folder, "--for-bisect").status, 125)

    def test_options(self):
        for option, cause in (
            ("--device=gpu 1", "gpu 1"),
            ("--suite=fast", "fast"),
            ("--env=NAME", "NAME"),
            ("--driver=absent.json", "absent.json"),
            ("--frobnicate", "frobnicate"),
        ):
            with self.subTest(option):
                self.assert_refused(cause, "check", "--engine", self.folder, option)

    def test_engine_flags(self):
        for flags in (["--no-such-flag"], ["-hf", "owner/model"], ["--rope-freq-base", "500"]):
            with self.subTest(flags):
                self.assert_refused(flags[0], "check", "--engine", parts.llama(9222), "--", *flags)

    def test_outside_text_cannot_drive_the_terminal(self):
        self.assertNotIn("\x1b", self.gfxcheck("check", "--engine", "\x1b[2J").errors)
