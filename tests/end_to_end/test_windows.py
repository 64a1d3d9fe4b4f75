"""The Windows package, under Wine. Its Vulkan calls reach lavapipe."""

import json
import os
import re
import select
import shutil
import subprocess
import tarfile
import tempfile
import unittest
import zipfile

from tests.end_to_end import test_bad_input
from tests.end_to_end.case import ProgramTest, assert_fits_schema, case_of, only, thorough, wait_until
from tests.end_to_end.matrix_case import MatrixTest, by_id
from tests.end_to_end.server_case import WRONG_ROPE, ServerTest
from tests.testbed import parts, program, wine
from tests.testbed.collector import Collector
from tests.testbed.faults import SeededFault, catalogue
from tests.testbed.wine import STAND_INS, windows_path

# Wine tells nothing of a job's work, so a long compilation would look like a hang.
PATIENT = "--timeout=200"
WINE = None


def setUpModule():
    global WINE
    WINE = unittest.enterModuleContext(wine.installed())


def running_engines():
    listing = subprocess.check_output(["ps", "-ewwo", "args"], text=True, errors="replace")
    return [
        line
        for line in listing.splitlines()
        if re.search(r"(gfxcheck-tap|llama-server)\.exe.* --ubatch-size", line)
    ]


def spoil_function(library, name):
    """Makes a DLL's exported function read from the address 0."""
    contents = bytearray(library.read_bytes())
    listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", "-h", library], text=True)
    number = re.search(rf"\[ *(\d+)\] {name}\n", listing)[1]
    address = int(re.search(rf"\[ *{number}\] \+base\[.*\] (\w+) Export RVA", listing)[1], 16)
    address += int(re.search(r"ImageBase\s+(\w+)", listing)[1], 16)
    start, in_file = (
        int(word, 16) for word in re.search(r"\.text +\w+ +(\w+) +\w+ +(\w+)", listing).groups()
    )
    read_from_null = bytes.fromhex("8b042500000000")
    at = address - start + in_file
    contents[at : at + len(read_from_null)] = read_from_null
    library.write_bytes(contents)


@thorough
class WindowsTest(ProgramTest):
    FOLDER_PREFIX = "gfxcheck tést 試験 "
    WIDTH = 256

    def command(self, *words):
        return [
            *wine.COMMAND,
            WINE.program,
            *(windows_path(word) if isinstance(word, os.PathLike) else word for word in words),
        ]

    def variables(self):
        own = {"GFXCHECK_CACHE": windows_path(self.cache), "GFXCHECK_LOCK_DIR": windows_path(self.folder)}
        return {**WINE.variables, **parts.lavapipe(parts.OLD_MESA, self.WIDTH).environment(), **own}

    def gfxcheck(self, *words, **environment):
        return program.run(
            *self.command(*words), environment={**self.variables(), **environment}, folder=self.folder
        )

    def on_linux(self, *words, **environment):
        environment["GFXCHECK_CACHE"] = str(self.folder / "linux cache")
        return ProgramTest.gfxcheck(self, *words, **environment)


class Package(WindowsTest):
    def test_our_audit_finds_no_missing_dll_unless_one_is_taken_out(self):
        self.assertEqual(self.on_linux("audit", "--json", WINE.package).json()["faults"], [])
        self.assertEqual(self.gfxcheck("audit", "--json", WINE.package).json()["faults"], [])
        folder = shutil.copytree(WINE.program.parent, self.folder / "package")
        self.assertTrue((folder / "vcruntime140.dll").exists())
        (folder / "zstd.dll").unlink()
        self.assertEqual(self.on_linux("audit", "--json", folder).json()["faults"], ["missing-library"])

    def test_audit_and_explain_answer_as_on_linux(self):
        samples = parts.ROOT / "tests/samples"
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.write(samples / "fatbins/win_no_gfx1201.dll", "Été 日本/ggml-hip.dll")
        (self.folder / "libggml-hip.so").symlink_to("libggml-hip.so.1")
        with tarfile.open(self.folder / "a.tar.xz", "w:xz") as archive:
            archive.add(samples / "fatbins/ccob_v3.so", "libggml-hip.so.1")
            archive.add(self.folder / "libggml-hip.so", "libggml-hip.so")
        for name in ("a.zip", "a.tar.xz"):
            ours, theirs = (
                run("audit", "--json", name, "--gfx=gfx1201").json() for run in (self.gfxcheck, self.on_linux)
            )
            self.assertEqual(ours["inputs"][0]["targets"], theirs["inputs"][0]["targets"])
            self.assertEqual(ours["faults"], theirs["faults"])
        log = samples / "logs/win-koboldcpp-no-kernel-image.log"
        self.assertEqual(self.gfxcheck("explain", log), self.on_linux("explain", log))

    def test_what_it_lacks_says_what_to_use(self):
        for words in (
            ["serve"],
            ["matrix", "run", "matrix.json", "--slurm"],
        ):
            self.assert_refused("is not available on Windows", *words)
        self.assert_refused("can't run on Windows", "check", "--engine", parts.llama(9222))
        self.assert_finding(
            self.check("fail", "--device=ROCm0")["cases"][0], "missing-library", "no HIP runtime"
        )

    def test_bad_input_gets_the_same_answers(self):
        (self.folder / "bad.json").write_text('{"format": 1, "engnies": {}}')
        for words in (
            ["matrix", "plan", "bad.json"],
            ["explain", "absent.log"],
            ["golden", "show", "bad.json"],
            ["check", "--model=absent.gguf"],
            ["audit", "absent"],
            ["submit", "bad.json"],
        ):
            self.assertEqual(self.gfxcheck(*words), self.on_linux(*words))

    test_models = test_bad_input.BadInput.test_models
    test_options = test_bad_input.BadInput.test_options


class Builtin(WindowsTest, MatrixTest):
    def test_quick_passes_and_its_canaries_are_linuxs(self):
        report = self.check("pass", "--allow-software", PATIENT)
        unpassed = [case["id"] for case in report["cases"] if case["status"] != "pass"]
        self.assertEqual(
            [
                name
                for name in unpassed
                if not name.startswith(("gemma4", "deepseek2", "qwen4exp", "nemotron_h", "mix-"))
            ],
            ["probe/matrix-unit"],
        )
        self.assertIn("under Wine", report["host"]["system"])
        self.on_linux("golden", "make")
        ours, theirs = (
            {file.name: file.read_bytes() for file in cache.rglob("*.gguf")}
            for cache in (self.cache, self.folder / "linux cache")
        )
        self.assertEqual(len(ours), len(report["models"]))
        self.assertEqual([name for name in ours if ours[name] != theirs[name]], [])
        self.assertEqual(self.on_linux("dashboard", self.out, "--out=site", "--json").json()["reports"], 1)

    def test_the_false_subgroup_size_fails(self):
        self.WIDTH = 1024
        report = self.check("fail", "--allow-software", PATIENT, *only("probe/subgroup-siz[e]"))
        self.assertEqual(case_of(report, "probe/subgroup-size")["faults"], ["wrong-instruction"])

    def test_each_reads_the_others_goldens_and_reports(self):
        model = self.model("tiny", "modèle")
        for maker, reader in ((self.gfxcheck, self.on_linux), (self.on_linux, self.gfxcheck)):
            self.assertEqual(maker("golden", "make", "--model", model, "--out=a.golden").status, 0)
            self.assertEqual(reader("golden", "verify", "a.golden", "--model", model).status, 0)
            words = ["--device=CPU", "--model", model, "--golden=a.golden", *only("mod*/decode")]
            self.assertEqual(reader("check", *words, "--out=out").status, 0)
            self.assertEqual(maker("dashboard", "out", "--out=site", "--json").json()["reports"], 1)

    def test_a_built_in_cell_satisfies_only_a_gate_that_has_the_same_engine(self):
        self.write("tiny", engines={"own": {"builtin": True}}, timeout=600)
        self.assertEqual(list(by_id(self.run_matrix("pass")).values()), ["pass"])
        self.gate("pass")
        (cell,) = self.on_linux("gate", self.file, self.out, "--json").json()["cells"]
        self.assert_reason(cell, "stale", "other build bytes")

    def test_bench(self):
        words = ["--allow-software", PATIENT, "--model", self.model("tiny"), "--rounds=2"]
        report = self.check("pass", *words, command="bench")
        self.assertGreater(report["cases"][0]["speed"]["rates"][0]["tokens_per_second"], 0)

    def test_submit_removes_a_windows_home(self):
        home = WINE.drive / "users/Zoltána Quarz/My Models"
        home.mkdir(parents=True)
        shutil.copy(self.model("tiny"), home)
        self.check(
            "pass",
            "--device=CPU",
            r"--model=C:\users\Zoltána Quarz\My Models\mine.gguf",
            *only("mine/decode"),
        )
        collector = self.enterContext(Collector(self.folder / "reports.sqlite"))
        (sent,) = self.gfxcheck("submit", self.out, "--to", collector.url, "--yes", "--json").json()[
            "submissions"
        ]
        received = collector.get(f"/api/reports/{sent['id']}")
        self.assertEqual(received["models"][0]["path"], r"<path>\mine.gguf")
        self.assertNotRegex(json.dumps(received), "Zolt|Quarz")


class Servers(WindowsTest, ServerTest):
    def test_a_real_linux_server_is_told_right_from_wrong(self):
        model = self.model()
        words = ["--model", model, *only("mine/decode", "mine/generate-2")]
        right = self.check("untested", "--server", self.llama_server(model), *words)
        self.assertEqual({case["reason"] for case in right["cases"]}, {"unproven"})
        self.assertIn(
            "wrong-logits",
            self.check("fail", "--server", self.llama_server(model, *WRONG_ROPE), *words)["faults"],
        )


class BuiltinOnHip(WindowsTest):
    def test_the_runtime_in_the_system_folder_runs_the_probes_and_a_canary(self):
        """The CPU lanes stand in for the display driver's runtime."""
        runtime = shutil.copy(STAND_INS / "lane_executor/bin/amdhip64_6.dll", WINE.drive / "windows/system32")
        self.addCleanup(os.unlink, runtime)
        self.assertTrue((WINE.program.parent / "lib/gfxcheck-kernels/kernels.hipfb").exists())
        words = [
            "--device=ROCm0",
            "--env=LANE_EXECUTOR_LANES=32",
            PATIENT,
            *only("probe/*", "odd-f32/small-batches"),
        ]
        report = self.check("pass", *words)
        self.assertEqual(report["devices"][0]["device_kind"], "emulated")
        self.assertEqual(case_of(report, "probe/subgroup-size")["status"], "pass")


class DoubleClick(WindowsTest):
    def test_it_checks_opens_the_report_and_waits(self):
        """Wine gives a program that starts on a terminal a console of its own."""
        opened = WINE.drive / "opened.html"
        for key, value in (
            (".html", "page"),
            (r"page\shell\open\command", r'cmd /c copy "%1" C:\opened.html'),
        ):
            words = [*wine.COMMAND, "reg", "add", "HKCR\\" + key, "/f", "/ve", "/d", value]
            self.assertEqual(program.run(*words, environment=WINE.variables).status, 0)
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        with subprocess.Popen(
            self.command(),
            env={**os.environ, **self.variables()},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        ) as process:
            self.addCleanup(process.kill)
            shown = b""
            while b"window." not in shown and select.select([ours], [], [], 120)[0]:
                shown += os.read(ours, 4096)
            wait_until(opened.exists, "the browser")
            self.assertIsNone(process.poll())
            os.write(ours, b"\r")
            # A software driver is no GPU.
            self.assertEqual(process.wait(60), 1)
        self.assertIn("no-device", opened.read_text())


class Builds(WindowsTest, MatrixTest):
    """A real llama.cpp for Windows."""

    def setUp(self):
        super().setUp()
        self.engine = shutil.copytree(parts.windows_llama(), self.folder / "llama b1000")
        self.on_cpu = ["--device=CPU", *only("dense-f16/decode")]
        self.on_gpu = ["--engine", self.engine, "--allow-software", PATIENT]

    def assert_no_engine_runs(self):
        wait_until(lambda: not running_engines(), "the engines to end")

    def assert_proven_by_tap(self, report):
        self.assertNotIn("weak-evidence", report["warnings"])
        self.assertEqual({case["evidence"]["proof"] for case in report["cases"]}, {"operations"})

    def test_quick_passes_on_the_cpu(self):
        report = self.check("pass", "--engine", self.engine, "--device=CPU")
        self.assert_proven_by_tap(report)
        self.assertTrue(any(library.endswith("ggml-cpu.dll") for library in report["engine"]["libraries"]))
        self.assertIn("can't run on Linux", self.on_linux("check", "--engine", self.engine).errors)

    def test_pictures_saved_states_and_a_golden_from_the_build_work_too(self):
        words = [
            "--suite=standard",
            "--model",
            self.model_that_our_reference_lacks("mixtral-q4_0"),
            "--prompt=Été",
        ]
        cases = only("gemma3-vision/image", "lfm2-q4_0/save-restore", "mine/own-prompt")
        self.assert_proven_by_tap(self.check("pass", "--engine", self.engine, "--device=CPU", *words, *cases))

    def test_a_subset_passes_on_vulkan(self):
        self.assert_proven_by_tap(self.check("pass", *self.on_gpu, *only("odd-f32/*", "dense-q8_0/decode")))

    def locate_failure(self, case, *words, **environment):
        self.check("fail", *self.on_gpu, *only(case), **environment)
        result = self.gfxcheck("locate", self.out, "--json", "--out=located", PATIENT, *words, **environment)
        self.assertEqual(result.status, 0, result.errors)
        return result.json()

    def test_a_seeded_fault_is_located_and_reproduced(self):
        # Wine passes Vulkan calls to Linux's loader, which loads the layer.
        fault = SeededFault(catalogue()["f32-weights"], parts.todays_llama(), self.folder / "fault")
        found = self.locate_failure("odd-f32/decode", **fault.environment())
        self.assertEqual(found["op"], "MUL_MAT")
        self.assertTrue(found["reproduction"]["shows_fault"], found["reproduction"])
        self.assert_script_runs_two_commands(self.folder / "located/reproduction/reproduce.ps1")

    def assert_script_runs_two_commands(self, script):
        """Wine has no PowerShell, so Linux's runs it, with a tool that only shows its arguments."""
        tool = self.folder / "llama-perplexity"
        tool.write_text('#!/bin/sh\necho "$@" "$GGML_VK_VISIBLE_DEVICES" "$(tail -n 1 numbers.txt)"\n')
        tool.chmod(0o755)
        powershell = parts.conda_package("powershell", "powershell") / "bin/pwsh"
        variables = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
        }
        result = program.run(powershell, "-NoProfile", "-File", script, environment=variables)
        self.assertRegex(
            result.output,
            r"\A--model .* --device none .* 0 \d+\n--model .* --device Vulkan0 .*\n\Z",
            result.errors,
        )

    def test_the_false_subgroup_size_is_the_drivers_fault(self):
        self.WIDTH = 1024
        found = self.locate_failure("dense-f16/decode")
        self.assertEqual(found["culprit"], "driver")
        self.assertTrue(found["op"])

    def test_a_windows_report_and_a_linux_one_pass_one_strict_gate(self):
        engines = {"windows": {"path": self.engine.name}, "linux": {"path": str(parts.llama(9222))}}
        self.write("tiny", engines=engines, targets={"cpu": {}}, evidence="strict", timeout=600)
        self.run_matrix("pass", "--engine=windows")
        self.assertEqual(self.on_linux("gate", self.file, self.out).status, 125)
        self.assertEqual(
            self.on_linux("matrix", "run", self.file, "--engine=linux", "--out", self.out).status, 0
        )
        self.assertEqual(
            list(by_id(self.on_linux("gate", self.file, self.out, "--json").json()).values()), ["pass"] * 2
        )

    def test_each_products_install_is_found(self):
        (user,) = (
            home
            for home in (WINE.drive / "users").iterdir()
            if (home / "AppData").is_dir() and home.name != "Public"
        )
        ollama = user / "AppData/Local/Programs/Ollama/lib/ollama"
        lmstudio = user / ".lmstudio/extensions/backends/llama.cpp-win-x86_64-avx2-2.0.0"
        lemonade = user / ".cache/lemonade/bin/llamacpp/cpu"
        for product, folder in (("ollama", ollama), ("lmstudio", lmstudio), ("lemonade", lemonade)):
            with self.subTest(product):
                self.addCleanup(shutil.rmtree, shutil.copytree(self.engine, folder))
                if folder == lmstudio:
                    (folder / "backend-manifest.json").write_text('{"version": "2.0.0"}')
                self.assert_proven_by_tap(self.check("pass", f"--engine={product}", *self.on_cpu))

    def test_children_end_when_gfxcheck_is_killed(self):
        words = self.command("check", "--engine", self.engine, "--device=CPU")
        with subprocess.Popen(
            words, env={**os.environ, **self.variables()}, cwd=self.folder, stderr=subprocess.DEVNULL
        ) as process:
            wait_until(running_engines, "a model to load")
            process.kill()
        self.assert_no_engine_runs()

    def test_an_older_build_is_checked_through_its_server(self):
        flags = ["--", "--chat-template", '{{ "quoted" }} back\\slash\\']
        report = self.check("pass", "--engine", self.engine, "--env=GFXCHECK_NO_TAP=1", *self.on_cpu, *flags)
        self.assertEqual(report["cases"][0]["evidence"]["proof"], "log")
        self.assert_no_engine_runs()

    def test_a_crash_is_explained_and_leaves_no_process(self):
        spoil_function(self.engine / "ggml-cpu.dll", "ggml_graph_compute")
        report = self.check("fail", "--engine", self.engine, *self.on_cpu)
        self.assert_finding(report["cases"][0], "crash", r"NT status 0xc0000005 \(an access violation\)")
        self.assert_no_engine_runs()

    def test_bisect_builds_the_commits_of_a_repository(self):
        """Each commit's build copies the real one, and from the third on it leaves out a DLL."""
        source = self.folder / "source"
        source.mkdir()
        git = ["git", "-C", source, "-c", "user.name=gfxcheck", "-c", "user.email=gfxcheck@example.org"]
        program.run(*git, "init")
        for number in range(4):
            lines = [f"rem {number}", r'xcopy /i /y /q "%ENGINE%" build\bin\Release']
            lines += [r"del build\bin\Release\libllama-server-impl.dll"] if number >= 2 else []
            (source / "make.cmd").write_text("\r\n".join(lines))
            program.run(*git, "add", ".")
            program.run(*git, "commit", "-m", f"Change {number}")
        words = [
            "--repo",
            source,
            "--good=HEAD~3",
            "--bad=HEAD",
            "--build=call make.cmd",
            "--fault=missing-library",
        ]
        variables = {"ENGINE": windows_path(self.engine), "WINEPATH": windows_path(STAND_INS)}
        variables["GIT_RELAY"] = self.enterContext(tempfile.TemporaryDirectory())
        found = self.gfxcheck("bisect", "--json", *words, *self.on_cpu, **variables)
        self.assertEqual(found.status, 0, found.errors)
        self.assertEqual(found.json()["first_bad"], program.run(*git, "rev-parse", "HEAD~1").output.strip())

    def test_bisect_finds_the_build_that_lacks_a_dll(self):
        builds = [self.engine, shutil.copytree(self.engine, self.folder / "broken")]
        (builds[1] / "libllama-server-impl.dll").unlink()
        self.assertEqual(
            self.check("fail", "--engine", builds[1], *self.on_cpu)["faults"], ["missing-library"]
        )
        found = self.gfxcheck(
            "bisect", "--json", "--builds", *builds, *self.on_cpu, "--fault=missing-library"
        )
        self.assertEqual(found.json()["first_bad"], windows_path(builds[1]), found.errors)


class Doctor(WindowsTest):
    def register(self, key, **values):
        for name, value in values.items():
            kind = "REG_MULTI_SZ" if name == "HardwareID" else "REG_SZ"
            words = [*wine.COMMAND, "reg", "add", key, "/f", "/v", name, "/t", kind, "/d", value]
            self.assertEqual(program.run(*words, environment=WINE.variables).status, 0)
        self.addCleanup(program.run, *wine.COMMAND, "reg", "delete", key, "/f", environment=WINE.variables)

    def test_a_made_up_machine_with_a_stale_runtime(self):
        display = "{4D36E968-E325-11CE-BFC1-08002BE10318}"
        system = r"HKLM\SYSTEM\CurrentControlSet"
        self.register(
            rf"{system}\Enum\PCI\VEN_1002&DEV_7550\0",
            ClassGUID=display,
            Driver=rf"{display}\0042",
            DeviceDesc="AMD Radeon RX 9070 XT",
            HardwareID=r"PCI\VEN_1002&DEV_7550",
        )
        self.register(
            rf"{system}\Control\Class\{display}\0042",
            DriverVersion="32.0.21025.1024",
            RadeonSoftwareVersion="25.9.1",
        )
        sdk = WINE.drive / "Program Files/AMD/ROCm/6.4/bin"
        sdk.mkdir(parents=True)
        for patch, folder in ((1, WINE.drive / "windows/system32"), (2, sdk)):
            self.addCleanup(
                os.unlink, shutil.copy(STAND_INS / f"amdhip64-{patch}.dll", folder / "amdhip64_6.dll")
            )
        variables = {"WINEPATH": r"C:\Program Files\AMD\ROCm\6.4\bin", "HSA_OVERRIDE_GFX_VERSION": "11.0.0"}

        found = self.gfxcheck("doctor", "--json", **variables).json()
        assert_fits_schema(found["host"], "host")
        self.assertEqual(found["warnings"], ["wrong-override", "stale-runtime"])
        self.assertEqual([install["runtime_version"] for install in found["host"]["rocm"]], ["6.4.0"] * 2)
        text = self.gfxcheck("doctor", **variables).output
        for line in (
            "RX 9070 XT: gfx1201",
            "display driver 32.0.21025.1024, release 25.9.1",
            r"HIP SDKs      C:\Program Files\AMD\ROCm\6.4",
            r"system32\amdhip64_6.dll 10.0.1.0 would load",
            "HSA_OVERRIDE_GFX_VERSION does nothing on Windows",
            "llvmpipe",
        ):
            self.assertIn(line, text)
