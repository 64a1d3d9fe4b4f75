"""--help, the manual page and completion."""

import os
import pty
import re
import select
import shlex
import subprocess

from tests.end_to_end.case import ProgramTest, wait_until
from tests.testbed import parts, program

COMPLETIONS = parts.ROOT / "cli/completions"


class Usage(ProgramTest):
    def commands(self, *words):
        """Each one that --help lists, at any depth."""
        listed = re.split("(?i)subcommands:\n", self.gfxcheck(*words, "--help").output)[1:]
        for name in re.findall(r"(?m)^  (\w+) ", "".join(listed)):
            yield (*words, name)
            yield from self.commands(*words, name)

    def test_each_command_has_an_example_that_uses_its_own_options(self):
        commands = list(self.commands())
        self.assertIn(("matrix", "history"), commands)
        for command in commands:
            with self.subTest(command):
                (example,) = re.findall("Example: gfxcheck (.*)", self.gfxcheck(*command, "--help").output)
                words = shlex.split(example.split(" -- ")[0])
                self.assertEqual(tuple(words[: len(command)]), command)
                usage = self.gfxcheck(*words, "--help").output.split("Example:")[0]
                for flag in (word for word in words if word.startswith("--")):
                    self.assertIn(f"{flag} ", usage)

    def test_a_mistake_names_the_help_to_read(self):
        self.assertEqual(self.gfxcheck("help", "gate"), self.gfxcheck("gate", "--help"))
        self.assert_refused("a command is missing.*check, locate")
        self.assert_refused('"chek" is no command', "chek")
        self.assert_refused(
            "plan, run, history, prune, or see gfxcheck matrix --help", "matrix", "matrix.json"
        )
        self.assert_refused("gfxcheck matrix run --help", "matrix", "run")

    def test_the_manual_page_has_every_option_and_the_version(self):
        page = parts.BUILD / "cli/gfxcheck.1"
        shown = program.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", page)
        self.assertEqual(shown.errors, "")
        self.assertIn(self.gfxcheck("--version").output.strip(), shown.output)
        for command in self.commands():
            section = shown.output.split(f"   gfxcheck {' '.join(command)} ")[1].split("Example:")[0]
            for flag in re.findall(r"(?m)^  (--[\w-]+)", self.gfxcheck(*command, "--help").output):
                self.assertIn(flag, section, command)


class Completion(ProgramTest):
    TYPED = (
        ("matrix hi", "matrix history"),
        ("golden make --su", "golden make --suite"),
        ("check --suite st", "check --suite standard"),
        ("check --suite=so", "check --suite=soak"),
        ("check --model qw", "check --model qwen.gguf"),
        ("explain qw", "explain qwen.gguf"),
    )

    def assert_completes(self, shell, setup):
        """Types each line and a tab, and then has the shell write that line down."""
        (self.folder / "qwen.gguf").touch()
        ours, theirs = pty.openpty()
        environment = {
            "PATH": f"{program.GFXCHECK.parent}:{os.defpath}",
            "HOME": str(self.folder),
            "TERM": "xterm",
        }
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        process = subprocess.Popen(["setsid", "--ctty", *shell], env=environment, cwd=self.folder, **streams)
        for cleanup in (lambda: os.close(ours), lambda: os.close(theirs), process.wait, process.kill):
            self.addCleanup(cleanup)

        def enter(keys):
            line = self.folder / "line"
            line.unlink(missing_ok=True)
            os.write(ours, f"{keys} >line\r".encode())

            def is_written():
                while select.select([ours], [], [], 0)[0]:
                    os.read(ours, 4096)
                return line.exists() and line.read_text().endswith("\n")

            wait_until(is_written, keys)
            return line.read_text().strip()

        enter(f"{setup}; echo ready")
        for typed, whole in self.TYPED:
            self.assertEqual(enter(f"gfxcheck {typed}\t\x01echo \x05"), f"gfxcheck {whole}")

    def test_bash(self):
        self.assert_completes(["bash", "--norc"], f"source {shlex.quote(str(COMPLETIONS))}/gfxcheck.bash")

    def test_zsh(self):
        (self.folder / "_gfxcheck").symlink_to(COMPLETIONS / "gfxcheck.zsh")
        self.assert_completes(["zsh", "-f"], "bindkey -e; fpath+=($PWD); autoload compinit; compinit -u")

    def test_fish(self):
        (self.folder / "qwen.gguf").touch()
        for typed, whole in self.TYPED:
            script = f"source $argv[1]; complete --do-complete 'gfxcheck {typed}'"
            path = {"PATH": f"{program.GFXCHECK.parent}:{os.defpath}", "HOME": str(self.folder)}
            offered = program.run(
                "fish", "-c", script, COMPLETIONS / "gfxcheck.fish", environment=path, folder=self.folder
            )
            self.assertEqual((offered.output.split(), offered.errors), (whole.split()[-1:], ""))
