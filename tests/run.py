"""Runs one file of tests for CTest, and counts the thorough tests that it leaves out.

python -m tests.run MODULE      runs it. The exit status 77 means that it did not run in full
python -m tests.run --left-out  says how many tests only scripts/test-thorough runs
"""

import sys
import time
import unittest
from collections.abc import Iterator

from tests.testbed.parts import ROOT, THOROUGH

SKIPPED = 77


class TimedResult(unittest.TextTestResult):
    """Shows how long each test took, so that a slow one can be found."""

    def startTest(self, test: unittest.TestCase) -> None:
        self._started = time.monotonic()
        super().startTest(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        print(f"{time.monotonic() - self._started:7.1f} s  {test.id()}", file=sys.stderr, flush=True)


def each_test(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from each_test(test) if isinstance(test, unittest.TestSuite) else [test]


def is_left_out(test: unittest.TestCase) -> bool:
    method = getattr(test, test.id().rpartition(".")[2], None)
    return not THOROUGH and any(getattr(part, "is_thorough", False) for part in (test, method))


def tests_of(module: str) -> list[unittest.TestCase]:
    return list(each_test(unittest.defaultTestLoader.loadTestsFromName(module)))


def tell_left_out() -> int:
    files = (ROOT / "tests").glob("*/test_*.py")
    tests = [test for file in files for test in tests_of(f"tests.{file.parent.name}.{file.stem}")]
    left_out = sum(map(is_left_out, tests))
    print(f"{left_out} of {len(tests)} Python tests were left out. scripts/test-thorough runs them all.")
    return 0


def run(module: str) -> int:
    tests = tests_of(module)
    chosen = [test for test in tests if not is_left_out(test)]
    result = unittest.TextTestRunner(resultclass=TimedResult, verbosity=0).run(unittest.TestSuite(chosen))
    for test, reason in result.skipped:
        print(f"Skipped {test.id()}: {reason}")
    print(f"{len(tests) - len(chosen)} thorough tests were left out.")
    if not result.wasSuccessful():
        return 1
    return SKIPPED if result.skipped or not chosen else 0


if __name__ == "__main__":
    sys.exit(tell_left_out() if sys.argv[1] == "--left-out" else run(sys.argv[1]))
