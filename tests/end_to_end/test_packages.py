"""The tarball and the .deb, with the checkout and all that they were built from out of sight."""

import functools
import json
import os
import re
import shutil
from pathlib import Path

from tests.end_to_end.case import ProgramTest, only, thorough
from tests.testbed import containers, namespaces, parts, program
from tests.testbed.namespaces import NOT_ROOT, hide, show

FEW = only("dense-q8_0/prompt", "dense-q8_0/decode")


@functools.cache
def packages():
    if not shutil.which("micromamba"):
        parts.missing("This needs conda-forge's compiler. Put micromamba on PATH to enable it.")
    built = program.run(parts.ROOT / "scripts/package-linux")
    if built.status != 0:
        raise RuntimeError(built.errors)
    return [Path(line) for line in built.output.splitlines()]


def needed_by(file):
    return set(re.findall(r"NEEDED +(\S+)", program.run("objdump", "-p", file).output))


@thorough
class Packages(ProgramTest):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)
        self.tarball, self.deb = packages()
        self.root = self.folder / "somewhere else"
        self.root.mkdir()
        self.assertEqual(
            program.run("tar", "xf", self.tarball, "-C", self.root, "--strip-components=1").status, 0
        )

    def as_a_stranger(self, *words, shown=()):
        steps = [*shown, hide(parts.ROOT), hide(parts.CACHE)]
        bare = ["env", "-i", f"HOME={self.folder}", f"PATH={os.defpath}", f"GFXCHECK_LOCK_DIR={self.folder}"]
        result = program.run(*namespaces.after(steps), *NOT_ROOT, *bare, *words, folder=self.folder)
        self.assertEqual(result.status, 0, result)
        return result.output

    def test_the_tarball_checks_both_engines(self):
        check = [self.root / "bin/gfxcheck", "check", "--json"]
        own = json.loads(self.as_a_stranger(*check, "--allow-software"))
        self.assertEqual((own["verdict"], own["warnings"]), ("pass", ["software-device"]))
        build = self.folder / "llama"
        build.mkdir()
        shown = [show(parts.llama(9222), build)]
        theirs = json.loads(self.as_a_stranger(*check, "--engine", build, "--device=CPU", shown=shown))
        self.assertEqual(theirs["verdict"], "pass")
        self.assertNotIn("weak-evidence", theirs["warnings"])

    def test_it_has_hip_kernels_for_every_target_from_gfx900_on_that_its_compiler_knows(self):
        table = (parts.ROOT / "host/gfx_targets.json").read_text()
        targets = set(re.findall(r'"(gfx(?:9|1\d)\d[\da-f])"', table))
        known = program.run("clang-22", "--target=amdgcn-amd-amdhsa", "--print-supported-cpus")
        targets &= set((known.output + known.errors).split())
        self.assertLessEqual({"gfx900", "gfx950", "gfx1153", "gfx1250"}, targets)
        self.audit("pass", self.root / "lib/gfxcheck-kernels/kernels.hipfb", "--gfx", ",".join(targets))

    def test_no_file_needs_a_newer_glibc_or_looks_outside_the_package(self):
        binaries = [
            file for file in self.root.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"
        ]
        self.assertIn(self.root / "lib/gfxcheck/libgfxcheck_tap.so", binaries)
        for file in binaries:
            headers = program.run("objdump", "-p", file).output
            versions = re.findall(r"GLIBC_2\.(\d+)", headers)
            self.assertLessEqual(max(map(int, versions), default=0), 28, file)
            for folder in ":".join(re.findall(r"R(?:UN)?PATH +(\S+)", headers)).split(":"):
                self.assertRegex(folder, r"^(\$ORIGIN|$)", file)

    def test_what_runs_beside_a_driver_brings_no_cpp_runtime(self):
        beside = [*self.root.glob("libexec/*"), *self.root.glob("lib/gfxcheck/*")]
        self.assertEqual(len(beside), 5)
        for file in beside:
            self.assertNotRegex(program.run("ldd", file).output, r"libstdc\+\+|not found", file)
        self.assertEqual(
            needed_by(self.root / "lib/gfxcheck/libgfxcheck_tap.so"), {"libc.so.6", "libdl.so.2"}
        )

    def test_it_runs_in_a_wrapper_without_lending_any_library(self):
        self.cache.mkdir()
        sandbox = containers.bubblewrap_in(containers.other_root(self.folder / "root"), self.root, self.cache)
        words = [
            "check",
            "--device=CPU",
            *only("dense-f16/decode"),
            *(f"--wrapper={word}" for word in sandbox),
        ]
        result = program.run(self.root / "bin/gfxcheck", *words, folder=self.folder)
        self.assertEqual(result.status, 0, result.output + result.errors)
        self.assertEqual(list((self.cache / "wrappers").iterdir()), [])

    def test_on_a_system_that_has_glibc_2_28_and_nothing_else(self):
        compiler = parts.CACHE / "parts/linux-compiler"
        (self.root / "lib64").mkdir()
        for library in (*compiler.glob("*/sysroot/lib64/*.so.?"), compiler / "lib/libgcc_s.so.1"):
            shutil.copy(library, self.root / "lib64")
        for folder in ("dev", "proc", "tmp"):
            (self.root / folder).mkdir()
        for sample in ("logs/hip-kv-oom.log", "fatbins/plain_multi.so"):
            shutil.copy(parts.ROOT / "tests/samples" / sample, self.root)
        steps = [show("/dev", self.root / "dev"), show("/proc", self.root / "proc")]

        def inside(*words):
            chroot = [*namespaces.after(steps), "env", "-i", shutil.which("chroot"), self.root]
            return program.run(*chroot, "/bin/gfxcheck", *words)

        self.assertIn(
            "version 2.28", program.run(*namespaces.after([]), "chroot", self.root, "/lib64/libc.so.6").output
        )
        self.assertEqual(inside("explain", "--json", "hip-kv-oom.log").json()["faults"], ["out-of-memory"])
        self.assertEqual(
            inside("audit", "--json", "plain_multi.so", "--gfx=gfx1100").json()["verdict"], "pass"
        )
        self.assertEqual(inside("check", "--json", "--device=CPU", *FEW).json()["verdict"], "pass")
        on_a_gpu = inside("check", "--json").json()
        self.assertEqual(on_a_gpu["faults"], ["no-device", "missing-library"])
        self.assert_finding(on_a_gpu["cases"][0], "missing-library", r"^libvulkan\.so\.1")
        self.assertEqual(inside("dashboard", "gfxcheck-out", "--out=site").status, 0)
        self.assertTrue((self.root / "site/index.html").is_file())

    def test_the_deb_holds_the_same_files(self):
        self.assertEqual(program.run("dpkg", "--extract", self.deb, self.folder / "deb").status, 0)
        self.assertEqual(program.run("diff", "-r", self.folder / "deb/usr", self.root).output, "")
        version = program.run("dpkg", "--field", self.deb, "Version").output
        self.assertEqual(
            self.as_a_stranger(self.folder / "deb/usr/bin/gfxcheck", "--version"), f"gfxcheck {version}"
        )
