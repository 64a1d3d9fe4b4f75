"""Made-up roots of machines with AMD GPUs, for GFXCHECK_SYSROOT."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Gpu:
    """What KFD says of it."""

    gfx_target_version: int
    device_id: int
    simd_count: int
    simd_per_cu: int = 2
    wave_front_size: int = 32
    capability: int = 0x2806_A280
    vendor_id: int = 0x1002
    fw_version: int = 2250


GFX906 = Gpu(90006, 0x66A1, 240, simd_per_cu=4, wave_front_size=64, capability=0x2C73_A280)
GFX1031 = Gpu(100301, 0x73DF, 80)
GFX1036 = Gpu(100306, 0x164E, 4)
GFX1100 = Gpu(110000, 0x744C, 192)
GFX1152 = Gpu(110502, 0x1114, 16)
GFX1201 = Gpu(120001, 0x7550, 128)

NODES = "sys/class/kfd/kfd/topology/nodes"


def write(path: Path, text: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def machine(root: Path, *gpus: Gpu) -> Path:
    write(root / "etc/os-release", 'NAME="Ubuntu"\nPRETTY_NAME="Ubuntu 24.04.3 LTS"\n')
    write(root / "proc/sys/kernel/osrelease", "6.14.0-33-generic\n")
    write(root / "sys/module/amdgpu/version", "6.12.12\n")
    write(root / NODES / "0/properties", "cpu_cores_count 16\nsimd_count 0\ngfx_target_version 0\n")
    write(root / "dev/kmsg")
    devices = [root / "dev/kfd"]
    for index, gpu in enumerate(gpus):
        minor = 128 + index
        facts = {**vars(gpu), "drm_render_minor": minor}
        lines = [f"{name} {value}\n" for name, value in facts.items()]
        write(root / NODES / str(index + 1) / "properties", "".join(lines))
        device = root / f"sys/class/drm/renderD{minor}/device"
        write(device / "vendor", "0x1002\n")
        write(device / "fw_version/mes_fw_version", "0x00000083\n")
        write(device / "fw_version/vce_fw_version", "0x00000000\n")
        devices.append(root / f"dev/dri/renderD{minor}")
    for file in devices:
        write(file)
        file.chmod(0o666)
    return root
