"""A release with an archive for each GPU family and system, gated as one candidate."""

import datetime
import json
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from tests.end_to_end.case import thorough
from tests.end_to_end.matrix_case import MatrixTest, by_id, lavapipes, pack
from tests.testbed import hip_builds, machines, parts
from tests.testbed.github import GitHub

FAMILIES = {"gfx103X": ["gfx1030", "gfx1031"], "gfx1151": ["gfx1151"]}
AUDITED = {"hardware": False}
SYSTEMS = ("ubuntu", "windows")


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder)).read_bytes()


def archive_for(system, code_targets, blas_targets):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "build")
        if system == "windows":
            hip_builds.windows_release(folder, blas_targets)
            hip_builds.windows_binary(
                folder / "ggml-hip.dll", code_targets, ["hipblas.dll", "amdhip64_6.dll"]
            )
        else:
            hip_builds.linux_rocm(folder, blas_targets)
            hip_builds.linux_backend(folder, code_targets)
        return zipped(folder)


def name_of(tag, system, family):
    return f"llama-{tag}-{system}-rocm-{family}-x64.zip"


class WholeReleases(MatrixTest):
    @classmethod
    def setUpClass(cls):
        cls.archives = {
            (system, family): archive_for(system, targets, targets)
            for system in SYSTEMS
            for family, targets in FAMILIES.items()
        }

    def files_of(self, tag):
        return {name_of(tag, *kind): contents for kind, contents in self.archives.items()}

    def setUp(self):
        super().setUp()
        self.server = self.enterContext(GitHub({"b100": self.files_of("b100")}))
        self.enterContext(mock.patch.dict("os.environ", GITHUB_API_URL=self.server.url))
        self.write_release()

    def write_release(self, source=None, **fields):
        source = source or {"release": "new/name"}
        engines = {f"l-{system}": {**source, "asset": name_of("*", system, "{family}")} for system in SYSTEMS}
        targets = {"gfx103X": AUDITED, "gfx1151": AUDITED}
        self.write(
            **{"engines": engines, "families": {"gfx103X": FAMILIES["gfx103X"]}, "targets": targets, **fields}
        )

    def blockers(self, verdict, *words):
        self.run_matrix(verdict, *words)
        return {
            blocker["id"]: " ".join(blocker["reasons"]) for blocker in self.gate(verdict, *words)["blockers"]
        }

    def downloads(self):
        return [path for path, _ in self.server.requests if path.startswith("/download")]

    def test_a_whole_release_passes_and_a_missing_or_empty_archive_blocks_it_by_name(self):
        self.assertEqual(self.blockers("pass"), {})
        self.assertEqual(len(self.downloads()), 4)
        gated = self.gate("pass", "--engine=*-ubuntu", "--engine=l-windows")
        self.assertEqual(gated["builds"], dict.fromkeys(("l-ubuntu", "l-windows"), "b100 (2 archives)"))
        self.assertEqual(by_id(gated, "archive")["l-windows_gfx1031"], name_of("b100", "windows", "gfx103X"))
        self.assertEqual(len(self.gate("pass", "--engine=*-ubuntu")["cells"]), 3)

        self.server.releases["b101"] = self.files_of("b101")
        del self.server.releases["b101"][name_of("b101", "windows", "gfx103X")]
        blockers = self.blockers("untested")
        self.assertEqual(list(blockers), ["l-windows_gfx1030", "l-windows_gfx1031"])
        self.assertRegex(
            blockers["l-windows_gfx1030"], r"b101 .* no file like llama-\*-windows-rocm-gfx103X-x64.zip"
        )
        outputs = self.gfxcheck("matrix", "plan", self.file, "--for=github").output
        self.assertIn('pins={"l-ubuntu":"b101","l-windows":"b101"}', outputs)
        self.gate("pass", "--pin=l-*=b100")

        hollow = name_of("b102", "ubuntu", "gfx1151")
        self.server.releases["b102"] = {
            **self.files_of("b102"),
            hollow: archive_for("ubuntu", ["gfx1030"], ["gfx1151"]),
        }
        ((cell, reasons),) = self.blockers("fail").items()
        self.assertEqual(cell, "l-ubuntu_gfx1151")
        self.assertIn(hollow, reasons)

    def test_both_systems_wait_for_a_release_that_is_still_being_uploaded(self):
        self.server.releases["b101"] = {
            name: data for name, data in self.files_of("b101").items() if "ubuntu" in name
        }
        self.server.published["b101"] = datetime.datetime.now(datetime.UTC)
        gated = self.gate("untested", "--engine=l-ubuntu", reports=self.folder)
        self.assertEqual(gated["builds"], {"l-ubuntu": "b100 (2 archives)"})
        self.assertRegex(gated["notices"][0], "b101 .* still being uploaded")

    def test_a_folder_is_gated_before_it_is_published_and_its_reports_count_afterwards(self):
        dist = self.folder / "dist"
        dist.mkdir()
        for name, contents in {**self.files_of("b100"), name_of("b100", "ubuntu", "gfx950"): b"new"}.items():
            (dist / name).write_bytes(contents)
        self.assertEqual(self.blockers("pass", "--pin=*=./dist"), {})
        self.assertRegex(self.gate("pass", "--pin=*=./dist")["notices"][0], "not judged: .*gfx950")
        self.gate("pass")
        self.assertEqual(self.downloads(), [])

        self.write_release({"path": "dist"})
        (dist / name_of("b100", "ubuntu", "gfx1151")).rename(dist / name_of("b99", "ubuntu", "gfx1151"))
        self.assertRegex(self.blockers("untested")["l-ubuntu_gfx1151"], "b99.* another version than .*b100")
        (dist / name_of("b99", "ubuntu", "gfx1151")).unlink()
        self.assertRegex(self.blockers("untested")["l-ubuntu_gfx1151"], "dist has no file like .*gfx1151")

    def test_the_gate_downloads_nothing_even_if_github_gives_no_digests(self):
        self.server.gives_digests = False
        self.gate("untested", reports=self.folder)
        self.assertEqual(self.downloads(), [])
        self.run_matrix("pass")
        self.server.requests.clear()
        gated = self.gate("pass", GFXCHECK_CACHE=str(self.folder / "another machine"))
        self.assertRegex(gated["cells"][0]["weak_evidence"][0], "no digest")
        self.write_release(evidence="strict")
        self.assertRegex(self.gate("untested")["blockers"][0]["reasons"][0], "strict evidence.*no digest")
        self.write_release()
        # The files are replaced under the same names.
        self.server.published["b100"] = datetime.datetime(2025, 6, 1, tzinfo=datetime.UTC)
        self.assertEqual(set(by_id(self.gate("untested")).values()), {"stale"})
        self.assertEqual(self.downloads(), [])

    def test_a_plan_that_cannot_pin_an_engine_fails(self):
        for asset, cause in (
            ("*-{famly}.zip", "placeholder that nothing fills"),
            ("*-{target}.7z", "no recent release"),
        ):
            self.write(engines={"e": {"release": "new/name", "asset": asset}}, targets={"gfx1151": AUDITED})
            self.assert_refused(cause, "matrix", "plan", self.file, "--for=github")

    def test_a_linux_runner_leaves_the_windows_cells_of_its_gpu(self):
        machine = machines.machine(self.folder / "machine", machines.GFX1100)
        plan = self.gfxcheck(
            "matrix", "plan", parts.ROOT / "examples/lemonade.json", "--json", GFXCHECK_SYSROOT=str(machine)
        )
        here = by_id(plan.json(), "here")
        self.assertEqual((here["bundled-ubuntu_gfx1100"], here["bundled-windows_gfx1100"]), (["node1"], []))
        self.assertEqual(here["bundled-windows_gfx1101"], ["software"])
        self.assertEqual(sum(name.startswith("fat-ubuntu") for name in here), 27)

    @thorough
    def test_an_archive_with_a_real_fault_blocks_the_release(self):
        def publish(tag, build):
            archive = pack(parts.llama(build), self.folder / "archive.tar").read_bytes()
            self.server.releases[tag] = {**self.files_of(tag), name_of(tag, "ubuntu", "software"): archive}

        libraries = {"LD_LIBRARY_PATH": ":".join(str(parts.llama(build) / "lib") for build in (9222, 8224))}
        engines = json.loads(self.file.read_text())["engines"]
        engines["l-windows"]["targets"] = ["gfx*"]
        # Its archives are for two back ends, so its name must not tell one.
        engines["l-ubuntu"]["asset"] = "llama-*-ubuntu-*-{family}-x64.zip"
        driver = lavapipes(parts.NEW_MESA)["mesa-26"]
        software = {"env": {**driver["env"], **libraries, "VK_DRIVER_FILES": driver["icd"]}}
        targets = {"gfx103X": AUDITED, "gfx1151": AUDITED, "software": software}
        self.write_release(engines=engines, targets=targets, only=["odd-f32/*"])
        publish("b101", 8224)
        self.assertEqual(self.blockers("pass"), {})
        publish("b102", 9222)
        ((cell, reasons),) = self.blockers("fail").items()
        self.assertEqual(cell, "l-ubuntu_software")
        self.assertRegex(reasons, "NaN.*The archive is llama-b102-ubuntu-rocm-software-x64.zip")
