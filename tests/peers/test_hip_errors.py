"""The log signatures against the names and texts that real HIP runtimes give their errors."""

import subprocess
import sys

from tests.end_to_end.case import ProgramTest
from tests.testbed import parts

CLASSES = {
    "out-of-memory": [2],
    "no-device": [35, 100, 101],
    "missing-code-object": [98, 200, 209, 218, 302, 303],
    "hardware-error": [214],
    "memory-fault": [700],
    "gpu-hang": [702],
    "assertion": [710],
    "crash": [1, 9, 701, 719, 999],
}

# Two runtimes can't share a process.
ASK = """
import ctypes, sys
runtime = ctypes.CDLL(sys.argv[1])
for function in (runtime.hipGetErrorName, runtime.hipGetErrorString):
    function.restype = ctypes.c_char_p
    for code in sys.argv[2:]:
        print(function(int(code)).decode())
"""


class HipErrors(ProgramTest):
    def test_each_error_gives_its_class(self):
        for runtime in ("libamdhip64.so.5", parts.hip_runtime("6.3.3") / "lib/libamdhip64.so.6"):
            for kind, codes in CLASSES.items():
                command = [sys.executable, "-c", ASK, runtime, *map(str, codes)]
                for text in subprocess.check_output(command, text=True).splitlines():
                    with self.subTest(text):
                        (self.folder / "log").write_text(f"ROCm error: {text}\n")
                        self.assertEqual(self.gfxcheck("explain", "--json", "log").json()["faults"], [kind])
