"""The options that choose what a benchmark runs on."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from tests.testbed import parts


@dataclass(frozen=True)
class Setup:
    engine: Path
    options: list[str]
    """For gfxcheck check."""
    environment: dict[str, str]
    """For llama.cpp's own tools."""
    out: Path


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--engine", type=Path, help="a llama.cpp install. The default is build 8224")
    parser.add_argument("--on", choices=["gpu", "cpu", parts.OLD_MESA, parts.NEW_MESA], default="gpu")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the reports")
    return parser


def setup_of(arguments: argparse.Namespace) -> Setup:
    engine = arguments.engine or parts.llama(8224)
    options = ["--engine", str(engine)]
    environment = {}
    if arguments.on == "cpu":
        options += ["--device", "CPU"]
    elif arguments.on != "gpu":
        driver = parts.lavapipe(arguments.on)
        options += driver.options()
        environment = driver.environment()
    arguments.out.mkdir(parents=True)
    return Setup(engine, options, environment, arguments.out.resolve())
