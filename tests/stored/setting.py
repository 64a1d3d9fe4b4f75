"""What the stored files refer to. They hold its names and digests, so it must stay as it is."""

import json
import shutil
from pathlib import Path

from tests.testbed import parts

DRIVERS = [f"driver-{number}.json" for number in range(1, 17)]
FIRST_BAD = "driver-6.json"


def search(version: str) -> list[str]:
    # 0.1.0 accepted this case, which is not in the suite. Its search must still go on.
    case = "odd-f32/last-token" if version == "0.1.0" else "odd-f32/prompt"
    return ["bisect", "--drivers", *DRIVERS, "--allow-software", f"--only={case}", "--out=search"]


def furnish(folder: Path) -> None:
    (folder / "hip").mkdir()
    shutil.copy(parts.ROOT / "tests/samples/fatbins/plain_multi.so", folder / "hip/libggml-hip.so")
    manifest = json.loads(parts.lavapipe(parts.OLD_MESA).icd.read_text())
    for name in DRIVERS:
        if name == FIRST_BAD:
            manifest["ICD"]["library_path"] = "libvulkan_absent.so"
        (folder / name).write_text(json.dumps(manifest))
