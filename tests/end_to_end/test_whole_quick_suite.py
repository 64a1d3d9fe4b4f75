from tests.end_to_end.case import ProgramTest, statuses, thorough
from tests.testbed import parts


@thorough
class WholeQuickSuite(ProgramTest):
    def test_8224_passes_on_the_old_driver(self):
        driver = parts.lavapipe(parts.OLD_MESA)
        report = self.check("pass", "--engine", parts.llama(8224), *driver.options())
        unpassed = {name.split("/")[0] for name, status in statuses(report).items() if status != "pass"}
        newer_than_the_build = {"gemma4-q4_k", "qwen4exp-f16"}
        for_hardware_only = {"mix-k", "mix-legacy", "mix-iq-small", "mix-iq-large"}
        self.assertEqual(unpassed, newer_than_the_build | for_hardware_only)
        self.assertTrue(report["software"])
        self.assertEqual(report["engine"]["label"], "llama.cpp b8224")
