"""Wrappers that give a program another root: Debian 13, with a Vulkan driver of its own."""

import contextlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.testbed import parts, program

DRIVER = "/usr/share/vulkan/icd.d/only-inside.json"
DRIVER_FOLDER = "/opt/only-inside"


def bubblewrap(*words: str | Path) -> list[str]:
    """It passes no variable on, as a container does not."""
    sandbox = ["bwrap", "--unshare-pid", "--clearenv", *map(str, words)]
    if program.run("bwrap", "--unshare-pid", "--dev-bind", "/", "/", "true").status != 0:
        parts.missing("This needs the right to make namespaces.")
    return sandbox


def other_root(folder: Path) -> Path:
    """It lacks most of the libraries that gfxcheck uses. Its driver is to be mounted at DRIVER_FOLDER."""
    shutil.copytree(parts.small_debian(), folder, symlinks=True)
    manifest = json.loads(parts.lavapipe(parts.NEW_MESA).icd.read_text())
    # Only the other side can follow this link.
    (folder / "opt").mkdir(exist_ok=True)
    (folder / "opt/mesa").symlink_to(DRIVER_FOLDER)
    manifest["ICD"]["library_path"] = "/opt/mesa/lib/libvulkan_lvp.so"
    inside = folder / DRIVER.lstrip("/")
    inside.parent.mkdir(parents=True, exist_ok=True)
    inside.write_text(json.dumps(manifest))
    return folder


def driver_mounts() -> dict[Path, Path | str]:
    driver = parts.lavapipe(parts.NEW_MESA)
    shaders = Path(driver.variables["MESA_SHADER_CACHE_DIR"])
    return {driver.icd.parents[3]: DRIVER_FOLDER, shaders: shaders}


def bubblewrap_in(root: Path, *shared: Path) -> list[str]:
    mounts = {**driver_mounts(), **{path: path for path in (parts.BUILD, *shared)}}
    binds = [word for source, place in mounts.items() for word in ("--bind", source, place)]
    return bubblewrap(
        "--bind", root, "/", "--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys", *binds
    )


@contextlib.contextmanager
def podman() -> Iterator[list[str]]:
    """The start of a command, with a store of its own."""
    with tempfile.TemporaryDirectory() as store:
        places = [f"--root={store}/root", f"--runroot={store}/run", f"--tmpdir={store}/tmp"]
        # These need no systemd, and no particular kernel.
        plain = [
            "--storage-driver=vfs",
            "--cgroup-manager=cgroupfs",
            "--events-backend=none",
            "--runtime=runc",
        ]
        yield ["podman", *places, *plain]


def podman_in(command: list[str], root: Path) -> list[str]:
    volumes = [f"--volume={source}:{place}" for source, place in driver_mounts().items()]
    # Podman's default limits may be higher than this user's own.
    limits = ["--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"]
    run = [*command, "run", "--rm", "--network=host", *limits, *volumes]
    if program.run(*run, "--rootfs", root, "/bin/true").status != 0:
        parts.missing("This needs a machine on which podman can run containers.")
    return [*run, "--volume={path}:{path}", "--rootfs", str(root)]


def processes_naming(word: str | Path) -> list[str]:
    """The command lines that have it."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            found.append((process / "cmdline").read_text(errors="replace").replace("\0", " "))
    return [command for command in found if str(word) in command]
