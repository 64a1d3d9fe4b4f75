import os
import socket
import subprocess
import urllib.request

from tests.end_to_end.case import ProgramTest, wait_until
from tests.testbed import parts

WRONG_ROPE = ("--rope-freq-base", "20")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(url):
    try:
        urllib.request.urlopen(url).close()
    except OSError:
        return False
    return True


class ServerTest(ProgramTest):
    def serve(self, command, health_url, **variables):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = self.enterContext(subprocess.Popen(command, env={**os.environ, **variables}, **quiet))
        self.addCleanup(process.terminate)
        wait_until(lambda: answers(health_url), health_url)

    def start_server(self, build, *flags):
        port = free_port()
        server = [build / "bin/llama-server", "--host", "127.0.0.1", "--port", str(port), "--device", "none"]
        url = f"http://127.0.0.1:{port}"
        self.serve([*server, "-c", "2048", "-np", "2", *flags], f"{url}/health", LLAMA_CACHE=str(self.folder))
        return url

    def llama_server(self, model, *flags):
        return self.start_server(parts.llama(9222), "--model", model, *flags)
