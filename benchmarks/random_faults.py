"""Faults that nobody chose: which of them our suites catch, and which llama.cpp's own tests do.

A fault replaces one float instruction, drawn from a shader that standard or test-llama-archs loads.
A part runs with all the uncaught faults of its shaders at once. If a case fails, they are halved on
that case until each culprit is alone. A fault is caught only if it fails alone, twice.
"""

import argparse
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from benchmarks.checkers import FAULT_STATUS, OURS, PEERS, Checkers, Part, Run, add_options

# Many faults change no result. Each draw of those costs a run of every part, so few large draws are best.
DRAWS_PER_CATCH = 2


class Hunt:
    """One checker's search for faults. A fault is SHADER:INSTRUCTION."""

    def __init__(self, checkers: Checkers, checker: str, jobs: int) -> None:
        self._checkers = checkers
        self._jobs = jobs
        self.caught: set[str] = set()
        parts = checkers.parts_of(checker)
        with ThreadPoolExecutor(jobs) as pool:
            self.survey: dict[Part, Run] = dict(zip(parts, pool.map(checkers.run, parts), strict=True))
        # A part that fails with no fault can't show one.
        self.sound = {part: run for part, run in self.survey.items() if run.status == 0}
        # By a part's name: the faults that it has passed with.
        self._survivors: dict[str, set[str]] = defaultdict(set)
        for name, attempt, faults, run in checkers.earlier_runs(checker):
            if run.status == 0:
                self._survivors[name].update(faults)
            elif attempt == 1 and is_failure(checker, run):
                self.caught.update(faults)

    def look_for(self, faults: list[str]) -> None:
        parts = sorted(self.sound, key=lambda part: self.sound[part].seconds)

        def reached(part: Part) -> list[str]:
            untried = [fault for fault in faults if fault not in self._survivors[part.name]]
            return [fault for fault in untried if shader_of(fault) in self.sound[part].shaders]

        # First each fault goes to one part only. Else all parts would search for the same faults at once.
        fastest = {fault: part for part in reversed(parts) for fault in reached(part)}

        def reached_first(part: Part) -> list[str]:
            return [fault for fault in reached(part) if fastest[fault] == part]

        for share_of in (reached_first, reached):
            with ThreadPoolExecutor(self._jobs) as pool:
                list(pool.map(self._search, parts, map(share_of, parts)))

    def _uncaught(self, faults: list[str]) -> list[str]:
        return [fault for fault in faults if fault not in self.caught]

    def _search(self, part: Part, faults: list[str]) -> None:
        limit = 30 + 3 * self.sound[part].seconds
        while faults := self._uncaught(faults):
            run = self._checkers.run(part, tuple(faults), limit=limit)
            if not is_failure(part.checker, run):
                self._survivors[part.name].update(faults)
                return
            if run.failing_case:
                self._halve(part.narrowed_to(run.failing_case), faults, limit)
            if self._uncaught(faults) == faults:
                # It crashed, or the case does not fail without those before it.
                self._halve(part, faults, limit)
                return

    def _halve(self, part: Part, faults: list[str], limit: float) -> None:
        faults = self._uncaught(faults)

        def fails(attempt: int) -> bool:
            return is_failure(part.checker, self._checkers.run(part, tuple(faults), attempt, limit))

        if not faults or not fails(0):
            return
        if len(faults) > 1:
            halves = (faults[: len(faults) // 2], faults[len(faults) // 2 :])
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda half: self._halve(part, half, limit), halves))
        elif fails(1):
            self.caught.update(faults)


def is_failure(checker: str, run: Run) -> bool:
    """A peer's crash or hang counts for it. Our "no verdict" does not count for us."""
    return run.status == FAULT_STATUS if checker in OURS else run.status != 0


def shader_of(fault: str) -> str:
    return fault.split(":", maxsplit=1)[0]


def draw_faults(shaders: dict[str, tuple[int, str]], seed: int) -> Iterator[str]:
    """Every shader gives one instruction, in a random order, before any gives its second."""
    places = []
    for shader, (count, _) in shaders.items():
        dice = random.Random(f"{seed} {shader}")
        for turn, index in enumerate(dice.sample(range(count), count)):
            places.append((turn, dice.random(), f"{shader}:{index}"))
    return (fault for _, _, fault in sorted(places))


def share(caught: set[str], among: set[str]) -> str:
    return f"{len(caught & among)} of {len(among)} ({len(caught & among) / max(1, len(among)):.0%})"


def print_results(hunts: dict[str, Hunt], drawn: set[str], shaders: dict[str, tuple[int, str]]) -> None:
    by_peers = (hunts[PEERS[0]].caught | hunts[PEERS[1]].caught) & drawn
    by_us = hunts["standard"].caught & drawn
    print(f"Of {len(drawn)} faults, {len(by_peers | by_us)} are caught by someone.")
    for name, hunt in hunts.items():
        others, whose = (by_peers, "a peer") if name in OURS else (by_us, "standard")
        seconds = sum(run.seconds for run in hunt.survey.values())
        print(f"{name} catches {share(hunt.caught, others)} of those that {whose} catches.")
        print(f"  With no fault, its {len(hunt.survey)} parts take {seconds:.0f} s in all.")
        unsound = [part.name for part in hunt.survey if part not in hunt.sound]
        print(f"  Left out, since they do not pass: {unsound}")
    print(f"The peers together catch {share(by_peers, by_us)} of those that standard catches.")
    loaded = {shader for run in hunts["standard"].sound.values() for shader in run.shaders}
    for fault in sorted(by_peers - by_us, key=lambda fault: shaders[shader_of(fault)][1]):
        why = "survives" if shader_of(fault) in loaded else "is never loaded"
        catchers = " and ".join(name for name in PEERS if fault in hunts[name].caught)
        print(f"Missed: {fault} in {shaders[shader_of(fault)][1]} {why}. Caught by {catchers}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_options(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--caught", type=int, default=100, help="draw until someone has caught this many")
    arguments = parser.parse_args()
    checkers = Checkers(arguments)
    with ThreadPoolExecutor() as pool:
        surveys = {name: pool.submit(Hunt, checkers, name, arguments.jobs) for name in (*OURS, *PEERS)}
    hunts = {name: survey.result() for name, survey in surveys.items()}
    shaders = {
        shader: facts
        for name in ("standard", PEERS[0])
        for run in hunts[name].sound.values()
        for shader, facts in run.shaders.items()
    }
    drawn: set[str] = set()
    undrawn = draw_faults(shaders, arguments.seed)
    wanted = arguments.caught
    while wanted > 0 and (faults := list(islice(undrawn, math.ceil(wanted * DRAWS_PER_CATCH)))):
        drawn.update(faults)
        # Side by side, so that one hunt's last part leaves no core idle.
        with ThreadPoolExecutor() as pool:
            others = [pool.submit(hunts[name].look_for, faults) for name in PEERS]
            hunts["quick"].look_for(faults)
            # Standard has every case of quick.
            hunts["standard"].caught |= hunts["quick"].caught
            hunts["standard"].look_for(faults)
            for other in others:
                other.result()
        wanted = arguments.caught - len(set().union(*(hunt.caught for hunt in hunts.values())) & drawn)
        print_results(hunts, drawn, shaders)


if __name__ == "__main__":
    main()
