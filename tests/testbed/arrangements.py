"""Today's real llama.cpp, arranged as archives, distributions and products have it."""

import contextlib
import json
import shutil
import subprocess
from pathlib import Path

from tests.testbed import parts

MULTIARCH = "lib/x86_64-linux-gnu"
OWN = ("libllama", "libggml", "libmtmd")
VULKAN_BACKEND = "libggml-vulkan.so"
VULKAN_LOADER = "libvulkan.so.1"


def _libraries() -> Path:
    return parts.todays_llama() / MULTIARCH


def _copy(files: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder, follow_symlinks=False)


def _copy_server(folder: Path, own_libraries: str) -> None:
    """It takes the C and C++ runtimes from sid, but neither llama.cpp's libraries nor the Vulkan loader."""
    system = parts.todays_llama().parent / "system-libraries"
    system.mkdir(exist_ok=True)
    for library in _libraries().glob("*.so*"):
        if not library.name.startswith((*OWN, "libvulkan")):
            with contextlib.suppress(FileExistsError):
                (system / library.name).symlink_to(library)
    _copy([parts.todays_llama() / "bin/llama-server"], folder)
    path = f"{own_libraries}:{system}"
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", path, folder / "llama-server"], check=True)


def _own_libraries() -> list[Path]:
    return [file for file in _libraries().iterdir() if file.name.startswith(OWN)]


def _backends() -> list[Path]:
    return list(_libraries().glob("ggml/backends*/*.so"))


def add_vulkan(folder: Path) -> None:
    _copy([file for file in _backends() if file.name == VULKAN_BACKEND], folder)


def add_vulkan_loader(folder: Path) -> Path:
    """A library that the server finds only if that folder is on its library path."""
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(_libraries() / VULKAN_LOADER, folder))


def flat(folder: Path, with_vulkan: bool = False) -> Path:
    """As in upstream's archives."""
    _copy_server(folder, "$ORIGIN")
    cpu_backends = [file for file in _backends() if file.name != VULKAN_BACKEND]
    _copy([*_own_libraries(), _libraries() / "llama/libllama-server-impl.so", *cpu_backends], folder)
    if with_vulkan:
        add_vulkan(folder)
    return folder


def wrap_server(folder: Path, script: str) -> None:
    """Puts a shell script in place of a flat build's server. In the script, $server is the real one."""
    server = (folder / "llama-server").rename(folder / "real-server")
    (folder / "llama-server").write_text(f'#!/bin/sh\nserver="{server}"\n{script}\n')
    (folder / "llama-server").chmod(0o755)


def rename_function(folder: Path, name: str) -> None:
    """In all of a flat build, as a change upstream would. The new name has the same hash in ELF's tables."""
    old = name.encode()
    new = old[:-2] + bytes([old[-2] + 1, old[-1] - 33])
    for library in (*folder.glob("libllama*"), *folder.glob("libmtmd*")):
        if not library.is_symlink():
            library.write_bytes(library.read_bytes().replace(old + b"\0", new + b"\0"))


def debian_usr(folder: Path) -> Path:
    """What Debian's packages add to /usr."""
    _copy_server(folder / "bin", f"/usr/{MULTIARCH}/llama")
    _copy(_own_libraries(), folder / MULTIARCH)
    for private in ("llama", "ggml"):
        shutil.copytree(_libraries() / private, folder / MULTIARCH / private)
    return folder


def ollama(prefix: Path) -> Path:
    """Returns the folder that has a subfolder for each kind of GPU."""
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/ollama").touch()
    home = flat(prefix / "lib/ollama")
    add_vulkan(home / "vulkan")
    return home


def lmstudio_runtime(home: Path, name: str, version: str, framework: str | None, vendor: list[str]) -> Path:
    runtime = flat(home / f"extensions/backends/{name}-{version}", with_vulkan=framework == "Vulkan")
    manifest = {
        "name": name,
        "version": version,
        "engine": "llama.cpp",
        "vendor_lib_package_names": vendor,
        "engine_protocol_server": {
            "runtime_kind": "llama-server",
            "executable_relative_path": "llama-server",
        },
        **({"gpu": {"framework": framework}} if framework else {}),
    }
    (runtime / "backend-manifest.json").write_text(json.dumps(manifest))
    return runtime
