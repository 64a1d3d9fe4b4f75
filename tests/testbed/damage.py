"""Ways in which a model's file goes bad. Each takes a sound file's path, and changes that file."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf


def _tensors(path: Path) -> dict[str, Any]:
    return {tensor.name: tensor.data for tensor in gguf.GGUFReader(path, "r+").tensors}


def _overwrite_middle(path: Path, contents: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2 // 4096 * 4096)
        file.write(contents)


def zero_a_stretch(path: Path) -> None:
    _overwrite_middle(path, bytes(300_000))


def zero_two_pages(path: Path) -> None:
    _overwrite_middle(path, bytes(8192))


def scramble_a_stretch(path: Path) -> None:
    _overwrite_middle(path, random.Random(1).randbytes(300_000))


def put_nan(path: Path) -> None:
    _tensors(path)["blk.1.ffn_norm.weight"][3] = float("nan")


def append_a_piece(path: Path) -> None:
    """As a download does that goes on from the wrong place."""
    with path.open("ab") as file:
        file.write(random.Random(1).randbytes(70_000))


def swap_gates_and_ups(path: Path) -> None:
    """As a wrong converter might. Every number in the file is still a sound one."""
    tensors = _tensors(path)
    for name, gate in tensors.items():
        if "ffn_gate" in name:
            up = tensors[name.replace("ffn_gate", "ffn_up")]
            gate[:], up[:] = up.copy(), gate.copy()


def reverse_the_keys(path: Path) -> None:
    """As a converter does that orders the heads' rows wrongly."""
    for name, keys in _tensors(path).items():
        if "attn_k" in name:
            keys[:] = keys[::-1].copy()


KINDS: list[Callable[[Path], None]] = [
    zero_a_stretch,
    zero_two_pages,
    scramble_a_stretch,
    put_nan,
    append_a_piece,
    swap_gates_and_ups,
    reverse_the_keys,
]
