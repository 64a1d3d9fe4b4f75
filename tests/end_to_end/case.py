import json
import os
import subprocess
import tempfile
import time
import unittest
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import jsonschema

from tests.testbed import parts, program

SCHEMA = json.loads((parts.ROOT / "docs/report.schema.json").read_text())
EXIT_CODES = {"pass": 0, "fail": 1, "untested": 125}


def thorough(test):
    """For a slow test, or class of tests, that only scripts/test-thorough runs. tests/run.py counts them."""
    test.is_thorough = True
    return test


def only(*globs):
    return [f"--only={glob}" for glob in globs]


def case_of(report, case_id):
    return next(case for case in report["cases"] if case["id"] == case_id)


def statuses(report):
    return {case["id"]: case["status"] for case in report["cases"]}


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)


def _closed(schema):
    """Readers must allow new fields, but each one that we write has to be described."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value) for key, value in schema.items()}
    return (
        {**closed, "additionalProperties": False} if "properties" in schema and "type" in schema else closed
    )


def assert_fits_schema(value, definition=None):
    schema = {"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{definition}"} if definition else SCHEMA
    jsonschema.validate(value, _closed(schema))


class ProgramTest(unittest.TestCase):
    """Each test has a folder, an empty cache and GPU locks of its own, under a path with a space in it."""

    FOLDER_PREFIX = "gfxcheck test "
    PROGRAM = program.GFXCHECK

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix=self.FOLDER_PREFIX)))
        self.cache = self.folder / "cache"
        self.out = self.folder / "out"
        own = {"GFXCHECK_CACHE": str(self.cache), "GFXCHECK_LOCK_DIR": str(self.folder)}
        self.enterContext(mock.patch.dict(os.environ, own))

    def gfxcheck(self, *words, **environment):
        return program.run(self.PROGRAM, *words, environment=environment, folder=self.folder)

    @contextmanager
    def started(self, *words):
        """It is killed when the block ends."""
        with subprocess.Popen(
            [self.PROGRAM, *words], cwd=self.folder, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def model(self, recipe="dense-f16", name="mine"):
        return program.write_model(recipe, self.folder / f"{name}.gguf")

    def model_that_our_reference_lacks(self, recipe="dense-f16"):
        """It has a key that we don't know, and that llama.cpp passes over."""
        path = self.model(recipe)
        path.write_bytes(path.read_bytes().replace(b".rope.freq_base", b".rope.freq_basx"))
        return path

    def check(self, verdict, *words, command="check", **environment):
        """Holds every check to its verdict, its exit code and the schema."""
        result = self.gfxcheck(command, "--json", "--out", self.out, *words, **environment)
        self.assertTrue(result.output, result.errors)
        report = result.json()
        trouble = [
            (c["id"], c["findings"], c.get("detail")) for c in report["cases"] if c["status"] != "pass"
        ]
        self.assertEqual((report["verdict"], result.status), (verdict, EXIT_CODES[verdict]), trouble)
        self.assertEqual(json.loads((self.out / "report.json").read_text()), report)
        self.assertTrue(report["complete"])
        assert_fits_schema(report)
        return report

    def check_on_cpu(self, verdict, *words, build=9222, **environment):
        return self.check(verdict, "--engine", parts.llama(build), "--device", "CPU", *words, **environment)

    def audit(self, verdict, *words, **environment):
        """On a machine with no GPU and no libraries, unless GFXCHECK_SYSROOT names another."""
        environment.setdefault("GFXCHECK_SYSROOT", str(self.folder / "no machine"))
        result = self.gfxcheck("audit", "--json", *words, **environment)
        self.assertEqual(result.status, EXIT_CODES[verdict], result.output + result.errors)
        self.assertEqual(result.json()["verdict"], verdict)
        assert_fits_schema(result.json(), "audit")
        return result.json()

    def assert_finding(self, judged, kind, pattern):
        """The pattern is for its message and then its remedy."""
        findings = [each for part in (judged, *judged.get("inputs", [])) for each in part["findings"]]
        texts = [f"{each['message']} {each['remedy']}" for each in findings if each["class"] == kind]
        self.assertRegex("\n".join(texts), pattern, findings)

    def assert_refused(self, cause, *words, **environment):
        """One line: the cause, then a sentence of remedy."""
        result = self.gfxcheck(*words, **environment)
        self.assertEqual((result.status, result.output), (2, ""), result.errors)
        self.assertRegex(result.errors, rf"\Agfxcheck: (?=.*{cause}).*\. [A-Z].*\n\Z")
