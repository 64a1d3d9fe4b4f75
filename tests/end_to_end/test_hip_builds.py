"""check on a real llama.cpp build that is given HIP libraries, on a made-up AMD machine."""

import os
import shutil

from tests.end_to_end.case import ProgramTest, case_of, only, statuses
from tests.testbed import hip_builds, machines, parts


class HipBuilds(ProgramTest):
    def setUp(self):
        super().setUp()
        self.root = machines.machine(self.folder / "root", machines.GFX1201)
        self.build = self.folder / "build"
        self.build.mkdir()
        real = parts.llama(9222)
        shutil.copy(real / "bin/llama-server", self.build)
        for pattern in ("libllama*.so*", "libmtmd.so*", "libggml*.so*"):
            for library in (real / "lib").glob(pattern):
                shutil.copy(library, self.build)
        self.environment = {"GFXCHECK_SYSROOT": str(self.root), "LD_LIBRARY_PATH": str(real / "lib")}

    def check_build(self, verdict, *words):
        words = ["--engine", self.build, *only("dense-f16/prompt"), *words]
        return self.check(verdict, *words, **self.environment)

    def test_a_failure_is_linked_to_what_the_audit_found(self):
        hip_builds.linux_backend(self.build, ["gfx1100"])
        rocm = hip_builds.linux_rocm(self.folder / "rocm/lib", ["gfx1201"])
        (rocm / "librocblas.so.4").unlink()
        report = self.check_build("fail", "--device", "ROCm0", "--rocm", rocm.parent)
        self.assertEqual(report["host"]["gpus"][0]["gfx"], "gfx1201")
        start = case_of(report, "engine/start")
        self.assertIn("no-device", start["faults"])
        self.assert_finding(start, "missing-library", "librocblas.so.4")
        self.assert_finding(start, "missing-code-object", "gfx1201")

    def test_what_the_audit_found_fails_no_case_that_is_right(self):
        hip_builds.linux_backend(self.build, ["gfx1100"])
        report = self.check_build("pass", "--device", "CPU")
        self.assertIn("missing-code-object", report["audit"]["faults"])
        self.assertIn("missing-code-object", report["warnings"])

    def test_a_self_contained_build_may_not_load_rocm_from_outside(self):
        (self.folder / "policy.json").write_text('{"self_contained": true}')
        runtime = parts.hip_runtime("6.3.3") / "lib/libamdhip64.so.6"
        words = ["--device", "CPU", "--policy", "policy.json"]
        self.check_build("pass", *words)
        report = self.check_build("fail", *words, f"--env=LD_PRELOAD={runtime}")
        self.assertIn("libamdhip64", " ".join(report["engine"]["libraries"]))
        self.assert_finding(case_of(report, "engine/self-contained"), "outside-library", "libamdhip64")

    def test_being_self_contained_is_no_pass_if_no_model_was_judged(self):
        (self.folder / "policy.json").write_text('{"self_contained": true}')
        words = ["--policy", "policy.json", "--suite=standard", *only("dense-f16/layer-split")]
        report = self.check_on_cpu("untested", *words)
        self.assertEqual(statuses(report), {"engine/self-contained": "pass", "dense-f16/layer-split": "skip"})

    def test_new_kernel_log_lines_warn_in_a_pass_and_explain_a_failure(self):
        record = "3,1201,990479743,-;amdgpu 0000:03:00.0: amdgpu: ring gfx_0.0.0 timeout, signaled seq=7\n"
        kernel_log = self.root / "dev/kmsg"
        kernel_log.write_text(record)
        self.assertNotIn("gpu-hang", self.check_build("pass", "--device", "CPU")["warnings"])
        # A pipe has no end to seek to, so what waits in it is new.
        kernel_log.unlink()
        os.mkfifo(kernel_log)
        with kernel_log.open("r+b", buffering=0) as kernel:
            kernel.write(record.encode())
            self.assertIn("gpu-hang", self.check_build("pass", "--device", "CPU")["warnings"])
            kernel.write(record.encode())
            self.assertIn("gpu-hang", self.check_build("fail", "--device", "ROCm0")["faults"])
