"""gfxcheck serve, on a free port of loopback."""

import http.client
import json
import os
import subprocess
from pathlib import Path
from typing import Self

from tests.testbed.program import GFXCHECK, Json

TOKEN = "a-token-for-tests-only"


class Collector:
    def __init__(self, database: Path, *options: str, most_files: int | None = None) -> None:
        limit = ["prlimit", f"--nofile={most_files}"] if most_files else []
        self.process = subprocess.Popen(
            [*limit, GFXCHECK, "serve", "--database", database, "--port=0", *options],
            env={**os.environ, "GFXCHECK_TOKEN": TOKEN},
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        self.url = self.process.stdout.readline().split()[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=120)

    def ask(self, method: str, path: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
        connection = self.connect()
        try:
            connection.request(
                method, path, body, {name.replace("_", "-"): text for name, text in headers.items()}
            )
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def get(self, path: str) -> Json:
        document: Json = json.loads(self.ask("GET", path)[1])
        return document

    def post(self, report: Json | bytes, token: str = "", **headers: str) -> tuple[int, Json]:
        body = report if isinstance(report, bytes) else json.dumps(report).encode()
        if token:
            headers["Authorization"] = f"Bearer {token}"
        status, reply = self.ask("POST", "/api/reports", body, **headers)
        return status, json.loads(reply)
