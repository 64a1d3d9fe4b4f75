"""Seeds a fault in a llama.cpp build's shaders, through the layer in tests/fault_layer."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.testbed.parts import BUILD

LAYER = {"VK_LAYER_PATH": str(BUILD / "tests/fault_layer"), "VK_INSTANCE_LAYERS": "VK_LAYER_GFXCHECK_fault"}


def layer_options(**variables: str) -> list[str]:
    return [f"--env={name}={value}" for name, value in {**LAYER, **variables}.items()]


@dataclass(frozen=True)
class Fault:
    name: str
    shaders: str
    mutation: str
    runs_in_ten: int = 10


def catalogue() -> dict[str, Fault]:
    entries = json.loads(Path(__file__).with_name("faults.json").read_text())
    return {name: Fault(name, *fields) for name, fields in entries.items()}


@cache
def shader_names(engine: Path) -> list[str]:
    library = next(engine.glob("**/libggml-vulkan.so"))
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    return re.findall(r" (\w+)_data$", symbols, re.MULTILINE)


class SeededFault:
    def __init__(self, fault: Fault, engine: Path | None, folder: Path, earlier_runs: int = 0) -> None:
        """With no engine, it strikes every shader."""
        self._folder = folder
        self._variables = {**LAYER, "GFXCHECK_FAULT_PLAN": str(folder)}
        folder.mkdir(parents=True)
        if engine is None:
            (folder / "shaders").write_text("*")
        elif shader_names(engine):
            chosen = [name for name in shader_names(engine) if re.match(fault.shaders, name)]
            if not chosen:
                raise ValueError(f"{engine} has no shader like {fault.shaders}")
            (folder / "shaders").write_text("\n".join(chosen))
        else:
            # A build that exports no names tells those of its pipelines to a debugger.
            (folder / "pipelines").write_text(fault.shaders)
            self._variables["GGML_VK_DEBUG_MARKERS"] = "1"
        (folder / "fault").write_text(fault.mutation)
        (folder / "rate").write_text(str(fault.runs_in_ten))
        (folder / "runs").write_text("." * earlier_runs)
        (folder / "struck").touch()

    def environment(self) -> dict[str, str]:
        return self._variables

    def options(self) -> list[str]:
        return layer_options(**self.environment())

    def struck_shaders(self) -> set[str]:
        return set((self._folder / "struck").read_text().split())
