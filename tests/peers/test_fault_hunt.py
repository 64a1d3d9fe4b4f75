"""The search that scores our suites against llama.cpp's own tests, on checkers whose catches are known."""

import random
import unittest

from benchmarks.checkers import FAULT_STATUS, Part, Run
from benchmarks.random_faults import Hunt, shader_of

FAULTS = [f"shader{shader}:{instruction}" for shader in range(40) for instruction in range(2)]
NO_VERDICT = 125


class KnownCheckers:
    """Each part loads some shaders, and sees some of their faults. Each fault fails a case of its own."""

    def __init__(self, seed, status=FAULT_STATUS, only_once=False):
        dice = random.Random(seed)
        self.loads = {f"part{index}": set(map(shader_of, dice.sample(FAULTS, 15))) for index in range(12)}
        self.sees = {
            name: {fault for fault in FAULTS if shader_of(fault) in shaders and dice.random() < 0.2}
            for name, shaders in self.loads.items()
        }
        self.status = status
        self.only_once = only_once

    def parts_of(self, checker):
        return [Part(checker, name, ("tool", "-o", name)) for name in self.loads]

    def earlier_runs(self, checker):
        return []

    def run(self, part, faults=(), attempt=0, limit=0):
        name, _, case = part.name.partition("@")
        failing = [fault for fault in faults if fault in self.sees[name] and case in ("", fault)]
        if failing and not (self.only_once and attempt):
            return Run(self.status, 1, {}, failing[0] if self.status == FAULT_STATUS else "")
        return Run(0, 1, dict.fromkeys(self.loads[name], (2, "pipeline")))

    def all_seen(self):
        return set().union(*self.sees.values())


def caught_by(checker, checkers):
    hunt = Hunt(checkers, checker, jobs=4)
    hunt.look_for(FAULTS)
    return hunt.caught


class FaultHunt(unittest.TestCase):
    def test_it_finds_each_fault_that_some_part_sees_and_no_other(self):
        for seed in range(10):
            checkers = KnownCheckers(seed)
            self.assertLess(len(checkers.all_seen()), len(FAULTS))
            self.assertEqual(caught_by("standard", checkers), checkers.all_seen())
            self.assertEqual(caught_by("test-backend-ops", checkers), checkers.all_seen())

    def test_a_run_with_no_verdict_counts_for_a_peer_and_not_for_us(self):
        checkers = KnownCheckers(1, status=NO_VERDICT)
        self.assertEqual(caught_by("test-llama-archs", checkers), checkers.all_seen())
        self.assertEqual(caught_by("standard", checkers), set())

    def test_a_failure_that_does_not_repeat_is_no_catch(self):
        self.assertEqual(caught_by("standard", KnownCheckers(1, only_once=True)), set())
