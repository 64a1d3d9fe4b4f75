"""A loopback server with the documented rules of Slack's and Discord's incoming webhooks."""

import json

from tests.testbed.loopback import Handler, LoopbackServer, Reply
from tests.testbed.program import Json


class Chat(LoopbackServer):
    secret = "s3cr3tPartOfTheUrl"

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.slack = f"{self.url}/services/T000/B000/{self.secret}"
        self.discord = f"{self.url}/api/webhooks/123/{self.secret}"
        self.messages: list[str] = []
        self.payloads: list[Json] = []
        self.refusals: list[Reply] = []
        """Given in turn, before any message is taken."""

    def answer(self, path: str, payload: Json) -> Reply:
        if self.refusals:
            return self.refusals.pop(0)
        if path.startswith("/services/"):
            text, taken = payload.get("text"), (200, b"ok")
            if not text:
                return 400, {}, b"no_text"
        else:
            text, taken = payload.get("content"), (204, b"")
            if not text or len(text) > 2000:
                return 400, {}, b'{"message": "Invalid Form Body", "code": 50035}'
        self.messages.append(text)
        self.payloads.append(payload)
        return taken[0], {}, taken[1]


class _Handler(Handler):
    server: Chat

    def do_POST(self) -> None:
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_json = self.headers.get_content_type() == "application/json"
        self.send(self.server.answer(self.path, payload if is_json else {}))
