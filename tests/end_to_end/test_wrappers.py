"""Engines inside sandboxes and containers."""

import json
import os
import shlex
import subprocess

from tests.end_to_end.case import case_of, only, thorough, wait_until
from tests.end_to_end.matrix_case import EMULATED, MatrixTest
from tests.testbed import containers, machines, parts, program

ONE_CASE = only("dense-f16/decode")


def wrapped(words):
    return [f"--wrapper={word}" for word in words]


class Wrappers(MatrixTest):
    def sandbox(self, *words):
        return containers.bubblewrap("--dev-bind", "/", "/", "--proc", "/proc", *words)

    def assert_no_verdict(self, cause, *words):
        result = self.gfxcheck("check", "--device=CPU", *ONE_CASE, *words)
        self.assertEqual(result.status, 125, result.output + result.errors)
        self.assertRegex(result.output + result.errors, cause)

    def test_the_tap_and_the_variables_cross_a_sandbox_that_passes_none_on(self):
        sandbox = self.sandbox("--unshare-net", "--setenv", "GGML_FROM_WRAPPER", "1")
        words = [*ONE_CASE, "--wrapper", shlex.join(sandbox), "--env=GGML_FROM_OPTION=2"]
        report = self.check_on_cpu("pass", *words, GGML_FROM_SHELL="3")
        self.assertEqual(report["engine"]["variables"], {"GGML_FROM_WRAPPER": "1", "GGML_FROM_OPTION": "2"})
        self.assertEqual(report["runtime"]["wrapper"], sandbox)
        self.assertNotIn("own server", json.dumps(report["findings"]))

    def test_the_server_path_needs_this_machines_network_and_says_so(self):
        words = ["--env=GFXCHECK_NO_TAP=1", "--engine", parts.llama(9222)]
        self.check("pass", "--device=CPU", *ONE_CASE, *words, *wrapped(self.sandbox()))
        self.assert_no_verdict("a network of its own", *words, *wrapped(self.sandbox("--unshare-net")))

    def test_a_wrapper_that_is_set_up_wrongly_is_never_the_engines_fault(self):
        engine = ["--engine", parts.llama(9222)]
        library = next(parts.llama(9222).glob("lib/libggml-base.so")).resolve()
        (self.folder / "other.so").write_text("another build")
        self.check("pass", "--device=CPU", *ONE_CASE)
        for cause, words in (
            ("does not show .*dense-f16", self.sandbox("--tmpfs", self.cache / "canaries")),
            (
                "another file in place of .*libggml-base",
                self.sandbox("--bind", self.folder / "other.so", library),
            ),
            ("before it ran gfxcheck's relay, and said: .*cannot reach", self.sandbox("--tmpfs", self.cache)),
            ("exited with status 0 before it ran", ["true"]),
            ("ran out of time", ["sh", "-c", "sleep 60"]),
        ):
            with self.subTest(cause):
                timeout = ["--timeout=0.1"] if "time" in cause else []
                self.assert_no_verdict(cause, *engine, *wrapped(words), *timeout)
        self.assert_refused("needs no-such-tool", "check", "--wrapper=no-such-tool")

    def test_a_crash_and_a_hang_inside_are_told_as_they_are_outside(self):
        def with_habit(script):
            build = self.folder / "build"
            build.mkdir(exist_ok=True)
            (build / "llama-server").write_text(f"#!/bin/sh\n{script}\n")
            (build / "llama-server").chmod(0o755)
            words = ["--engine", build, "--device=CPU", "--timeout=1", *wrapped(self.sandbox())]
            return case_of(self.check("fail", *words), "engine/start")

        self.assert_finding(with_habit("kill -SEGV $$"), "crash", "signal 11")
        self.assertEqual(with_habit("/bin/sleep 600")["faults"], ["timeout"])
        self.assertEqual(containers.processes_naming(self.folder / "build"), [])

    def test_each_path_is_mounted_and_a_value_that_changes_at_each_start_is_kept(self):
        log = self.folder / "starts"
        script = self.folder / "an emulator"
        skip_mounts = 'while [ "${1#--mount=}" != "$1" ]; do echo "$1" >>"$0.mounts"; shift; done'
        script.write_text(f'#!/bin/sh\n{skip_mounts}\nexport START=$$\necho $$ >>"{log}"\nexec "$@"\n')
        script.chmod(0o755)
        build = self.folder / "build"
        build.mkdir()
        real = shlex.quote(str(parts.llama(9222) / "bin/llama-server"))
        (build / "llama-server").write_text(f'#!/bin/sh\necho "$START" >>"{log}.seen"\nexec {real} "$@"\n')
        (build / "llama-server").chmod(0o755)
        self.gfxcheck(
            "check", "--engine", build, "--device=CPU", *ONE_CASE, *wrapped([script, "--mount={path}"])
        )
        seen = (self.folder / "starts.seen").read_text().split()
        self.assertGreater(len(set(seen)), 1)
        self.assertLessEqual(set(seen), set(log.read_text().split()[1:]))
        mounts = set((self.folder / "an emulator.mounts").read_text().splitlines())
        self.assertLessEqual({f"--mount={build}", f"--mount={program.GFXCHECK}"}, mounts)
        self.assertNotIn(f"--mount={build}/llama-server", mounts)

    def kill_a_run_in(self, wrapper):
        model = self.model(name="slow")
        words = [
            "check",
            "--device=CPU",
            "--suite=standard",
            f"--model={model}",
            *only("slow/*"),
            *wrapped(wrapper),
        ]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([program.GFXCHECK, *words], cwd=self.folder, **quiet) as process:
            engine = f"gfxcheck-engine serve CPU {model}"
            try:
                wait_until(
                    lambda: any("relay" not in each for each in containers.processes_naming(engine)),
                    "the engine",
                )
            finally:
                process.kill()
        wait_until(lambda: not containers.processes_naming(self.folder), "the end of all that it started")

    def test_a_killed_run_leaves_nothing_running(self):
        helper = f'sh -c "sleep 600; :" "{self.folder}" & exec "$@"'
        self.kill_a_run_in(self.sandbox())
        self.kill_a_run_in(["sh", "-c", helper, "sh"])

    def test_a_cell_proves_the_driver_that_is_inside_its_wrapper(self):
        self.cache.mkdir()
        root = containers.other_root(self.folder / "root")
        sandbox = containers.bubblewrap_in(root, self.cache, self.folder / "mine.gguf")
        inside = {"wrapper": sandbox, "env": parts.lavapipe(parts.NEW_MESA).variables}
        drivers = {
            "right": {**inside, "icd": containers.DRIVER, "version": parts.NEW_MESA},
            "wrong": {**inside, "icd": containers.DRIVER, "version": parts.OLD_MESA},
            "absent": {**inside, "icd": str(parts.lavapipe(parts.OLD_MESA).icd)},
        }
        engines = {"vk": {"builtin": True}}
        self.write("tiny", engines=engines, drivers=drivers, only=["mine/decode"])
        right, wrong, absent = self.run_matrix("untested")["cells"]
        self.assertEqual(right["status"], "pass", right)
        self.assertIn("trixie", self.report_of(right)["host"]["system"])
        self.assert_reason(wrong, "error", f"The driver is .*{parts.NEW_MESA}.*, not {parts.OLD_MESA}")
        self.assert_reason(absent, "error", "inside the wrapper, there is no Vulkan driver manifest")

        drivers["right"]["wrapper"] = [*sandbox, "--unshare-ipc"]
        self.write("tiny", engines=engines, drivers=drivers, only=["mine/decode"])
        self.assert_reason(self.gate("untested", "--engine=vk")["cells"][0], "stale", "another wrapper")

    def test_a_cell_proves_the_rocm_that_is_inside_its_wrapper(self):
        self.on_lanes(machines.GFX1100)
        mounts = [
            "--tmpfs",
            "/opt",
            "--bind",
            self.lanes["path"],
            "/opt/inside",
            "--symlink",
            "inside",
            "/opt/rocm",
        ]
        sandbox = self.sandbox(*mounts, "--setenv", "GFXCHECK_SYSROOT", os.environ["GFXCHECK_SYSROOT"])
        rocm = {"lanes": {**self.lanes, "path": "/opt/rocm", "wrapper": sandbox}}
        self.write(
            "tiny",
            engines={"own": {"builtin": True}},
            targets={"gfx1100": EMULATED},
            rocm=rocm,
            only=["mine/decode"],
        )
        (cell,) = self.run_matrix("pass")["cells"]
        self.assertRegex(self.report_of(cell)["rocm"]["runtime"], "^/opt/inside/")

    @thorough
    def test_a_real_fault_is_caught_and_located_in_a_podman_container_with_another_driver(self):
        podman = self.enterContext(containers.podman())
        container = containers.podman_in(podman, containers.other_root(self.folder / "root"))
        variables = [
            f"--env={name}={value}" for name, value in parts.lavapipe(parts.NEW_MESA).variables.items()
        ]
        words = ["--engine", parts.llama(9222), "--allow-software", *only("odd-f32/prompt")]
        outside = self.check("pass", *words, *parts.lavapipe(parts.OLD_MESA).options())
        self.assertIn(parts.OLD_MESA, outside["devices"][0]["driver_version"])

        located = self.gfxcheck(
            "locate", "--json", "--out", self.out, *words, *variables, *wrapped(container)
        ).json()
        report = json.loads((self.out / "report.json").read_text())
        self.assertEqual((report["faults"], report["host"]["container"]), (["non-finite"], True))
        self.assertIn(parts.NEW_MESA, report["devices"][0]["driver_version"])
        self.assertIn(f"{containers.DRIVER_FOLDER}/lib/libvulkan_lvp.so", report["engine"]["libraries"])
        self.assertEqual(located["op"], "MUL_MAT", located)
        self.assertIn("The built-in engine passes on the same device.", located["evidence"])
        self.assertTrue(located["reproduction"]["shows_fault"], located["reproduction"])

        self.kill_a_run_in(container)
        wait_until(lambda: program.run(*podman, "ps", "--all", "--quiet").output == "", "podman's clean-up")
