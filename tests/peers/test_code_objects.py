"""The audit against LLVM's tools and AMD's own matcher."""

import ctypes
import itertools
import mmap
import re
import subprocess
from pathlib import Path

from tests.end_to_end.case import ProgramTest
from tests.testbed import parts
from tests.testbed.hip_builds import compile_hip


class Query(ctypes.Structure):
    _fields_ = [("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", ctypes.c_uint64)]


def comgr_finds(bundle, gpu):
    comgr = ctypes.CDLL(str(parts.hip_runtime("6.3.3") / "lib/libamd_comgr.so.2"))
    fat_binary = 0x10
    data = ctypes.c_uint64()
    query = Query(f"amdgcn-amd-amdhsa--{gpu}".encode())
    assert comgr.amd_comgr_create_data(fat_binary, ctypes.byref(data)) == 0
    assert comgr.amd_comgr_set_data(data, ctypes.c_size_t(len(bundle)), bundle) == 0
    assert comgr.amd_comgr_lookup_code_object(data, ctypes.byref(query), ctypes.c_size_t(1)) == 0
    comgr.amd_comgr_release_data(data)
    return query.size > 0


class CodeObjects(ProgramTest):
    def llvm_lists(self, library):
        """The bundler reads one bundle, so each is handed to it."""
        section = self.folder / "section"
        dump = ["--output-target=binary", "--only-section=.hip_fatbin", library, section]
        subprocess.run(["llvm-objcopy-19", *dump], check=True)
        targets = set()
        bundle = self.folder / "bundle"
        with section.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as code:
            starts = [at for at in range(0, len(code), 4096) if code[at : at + 8] == b"__CLANG_"]
            for start, end in itertools.pairwise([*starts, len(code)]):
                bundle.write_bytes(code[start:end])
                command = ["clang-offload-bundler-19", "--list", "--type=o", f"--input={bundle}"]
                targets |= set(re.findall(r"gfx\S+", subprocess.check_output(command, text=True)))
        return targets

    def test_debians_libraries_hold_what_llvm_lists(self):
        for package, name in (("librocrand1", "librocrand.so.1"), ("librocsparse0", "librocsparse.so.0")):
            library = parts.debian_files(package) / Path("usr/lib/x86_64-linux-gnu", name)
            holds = self.audit("pass", library)["inputs"][0]["holds"]
            self.audit("pass", parts.debian_files(package), "--gfx", "gfx1030")
            self.assertIn("gfx90a:xnack+", holds)
            self.assertCountEqual(holds, self.llvm_lists(library))

    def test_the_matcher_agrees_with_comgr(self):
        states = [f":sramecc{ecc}:xnack{xnack}" for ecc, xnack in itertools.product("+-", "+-")]
        gpus = [name + state for name in ("gfx906", "gfx90a") for state in states]
        gpus += ["gfx900:xnack-", "gfx900:xnack+", "gfx1030", "gfx1031", "gfx1100", "gfx1101"]
        features = ["", ":xnack+", ":xnack-", ":sramecc+", ":sramecc-", *states]
        builds = [["gfx906" + feature] for feature in features]
        builds += [["gfx90a:xnack+", "gfx90a:xnack-", "gfx1100"], ["gfx900:xnack-", "gfx1030"]]
        for targets in builds:
            bundle = compile_hip(self.folder / "code.hipfb", targets, "--cuda-device-only")
            answers = self.audit("fail", bundle, "--gfx", ",".join(gpus))["inputs"][0]["targets"]
            expected = {gpu: comgr_finds(bundle.read_bytes(), gpu) for gpu in gpus}
            self.assertIn(True, expected.values())
            self.assertEqual({answer["gfx"]: answer["runs"] for answer in answers}, expected, targets)
