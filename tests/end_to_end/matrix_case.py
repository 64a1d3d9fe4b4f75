import json
import os
import tarfile

from tests.end_to_end.case import EXIT_CODES, ProgramTest, assert_fits_schema
from tests.testbed import machines, parts

EMULATED = {"emulated": True}


def by_id(result, field="status"):
    return {cell["id"]: cell[field] for cell in result["cells"]}


def lavapipes(*versions):
    drivers = {f"mesa-{version[:2]}": (version, parts.lavapipe(version)) for version in versions}
    return {
        name: {"icd": str(driver.icd), "env": driver.variables, "version": version}
        for name, (version, driver) in drivers.items()
    }


def pack(build, archive):
    """As upstream does, with the libraries that it needs left to LD_LIBRARY_PATH."""
    with tarfile.open(archive, "w") as packed:
        libraries = [path for name in ("llama", "ggml", "mtmd") for path in build.glob(f"lib/lib{name}*")]
        for path in (build / "bin/llama-server", *libraries):
            packed.add(path, f"build/{path.name}")
    return archive


class MatrixTest(ProgramTest):
    def write(self, small=None, **fields):
        """A cell checks one small model, unless GFXCHECK_WHOLE_MATRIX asks for the whole quick suite."""
        if small and not (small == "odd-f32" and os.environ.get("GFXCHECK_WHOLE_MATRIX")):
            fields["models"] = {"m": {"path": self.model(small).name, "canaries": False}}
        elif small:
            fields["models"] = {"m": {}}
        self.file = self.folder / "matrix.json"
        self.file.write_text(json.dumps({"format": 1, "targets": {"software": {}}, **fields}))

    def on_lanes(self, *gpus, env=None, **fields):
        """The built-in engine's HIP kernels on the CPU, in a machine whose kernel lists these GPUs."""
        os.environ["GFXCHECK_SYSROOT"] = str(machines.machine(self.folder / "machine", *gpus))
        variables = {"LANE_EXECUTOR_LANES": 32, "LANE_EXECUTOR_DEVICES": len(gpus), **(env or {})}
        self.lanes = {"path": str(parts.BUILD / "tests/lane_executor"), "env": variables}
        defaults = {
            "engines": {"own": {"builtin": True}},
            "targets": {"gfx1100": EMULATED},
            "rocm": {"lanes": self.lanes},
        }
        self.write("tiny", **{**defaults, **fields})

    def judged(self, verdict, *words, **environment):
        result = self.gfxcheck(*words, "--json", **environment)
        self.assertEqual(result.status, EXIT_CODES[verdict], result.output + result.errors)
        self.assertEqual(result.json()["verdict"], verdict)
        self.progress = result.errors
        return result.json()

    def run_matrix(self, verdict, *words, **environment):
        return self.judged(verdict, "matrix", "run", self.file, "--out", self.out, *words, **environment)

    def gate(self, verdict, *words, reports=None, **environment):
        return self.judged(verdict, "gate", self.file, reports or self.out, *words, **environment)

    def report_of(self, cell):
        report = json.loads((self.folder / cell["report"]).read_text())
        assert_fits_schema(report, "audit" if report["command"] == "audit" else None)
        return report

    def assert_reason(self, cell, status, pattern):
        self.assertEqual(cell["status"], status, cell)
        self.assertRegex(" ".join(cell["reasons"]), pattern)
