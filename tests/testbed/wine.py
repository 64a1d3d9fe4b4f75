"""The Windows package, unzipped in a Wine prefix of its own, with a display that nobody sees."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.testbed import parts

STAND_INS = parts.ROOT / "build/windows/stand-ins"
# Debian's Wine has no preloader. So about one start in 3,000 fails, when Linux puts the heap at an
# address that Windows programs need.
COMMAND = ("setarch", "--addr-no-randomize", "wine")


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


@dataclass(frozen=True)
class Wine:
    package: Path
    program: Path
    drive: Path
    variables: dict[str, str]


@contextlib.contextmanager
def installed() -> Iterator[Wine]:
    if not all(shutil.which(name) for name in ("wine", "Xvfb", "micromamba")):
        parts.missing("This needs wine, Xvfb and micromamba on PATH.")
    package = Path(subprocess.check_output([parts.ROOT / "scripts/package-windows"], text=True).strip())
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wine")))
        words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
        display = stack.enter_context(
            subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        )
        stack.callback(display.terminate)
        assert display.stdout
        variables = {
            "DISPLAY": f":{display.stdout.readline().strip()}",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # So that it fetches neither Mono nor Gecko, and adds nothing to the desktop's menus.
            # Wine would start its debugger on a crash, whatever the parent and the job ask for.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
            "LC_ALL": "C.UTF-8",
        }

        def run(*command: str) -> None:
            quiet = subprocess.DEVNULL
            subprocess.run(command, env={**os.environ, **variables}, stdout=quiet, stderr=quiet, check=True)

        (folder / "prefix").mkdir()
        run("wineserver", "--persistent")
        stack.callback(run, "wineserver", "--kill")
        run("wineboot", "--init")
        drive = folder / "prefix/drive_c"
        with zipfile.ZipFile(package) as archive:
            archive.extractall(drive / "Outils Été 日本")
        yield Wine(package, next(drive.glob("Outils*/*/gfxcheck.exe")), drive, variables)
