import http.server
import json
import os
import socket
import subprocess
import threading
import urllib.error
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

    def proxy(self, upstream, routes, change_request, change_object):
        """It serves the paths that start with `routes`. If `change_request` gives None, it answers 502."""

        class Proxy(http.server.BaseHTTPRequestHandler):
            def relay(self):
                if not self.path.startswith(routes):
                    self.send_error(404)
                    return
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
                request = body and change_request(json.loads(body))
                if body and request is None:
                    self.send_error(502)
                    return
                body = body and json.dumps(request).encode()
                try:
                    reply = urllib.request.urlopen(urllib.request.Request(upstream + self.path, body))
                except urllib.error.HTTPError as refusal:
                    reply = refusal
                with reply:
                    answer = reply.read()
                if "application/json" in reply.headers.get("Content-Type", ""):
                    answer = json.dumps(json.loads(answer, object_hook=change_object)).encode()
                self.send_response(reply.status)
                self.end_headers()
                self.wfile.write(answer)

            do_GET = do_POST = relay

            def log_message(self, *_):
                pass

        proxy = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy))
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        self.addCleanup(proxy.shutdown)
        return f"http://127.0.0.1:{proxy.server_port}"
