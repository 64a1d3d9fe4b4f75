"""A loopback server with GitHub's documented paging, redirects and rate-limit replies for releases."""

import datetime
import hashlib
import json
import time
from urllib.parse import parse_qs, urlsplit

from tests.testbed.loopback import Handler, LoopbackServer, Reply

LONG_AGO = datetime.datetime(2025, 1, 1, tzinfo=datetime.UTC)


class GitHub(LoopbackServer):
    """It holds one repository, which was once "old/name"."""

    def __init__(self, releases: dict[str, dict[str, bytes]], name: str = "new/name") -> None:
        """From the oldest tag to the newest, each with its files."""
        super().__init__(_Handler)
        self.name = name
        self.releases = releases
        self.prereleases: set[str] = set()
        self.published: dict[str, datetime.datetime] = {}
        """Any other release was published long ago."""
        self.gives_digests = True
        self.interruptions: list[Reply] = []
        """Given in turn, in place of pages."""
        self.broken_downloads: set[str] = set()
        self.requests: list[tuple[str, str | None]] = []
        """Each one's path and authorisation."""

    @staticmethod
    def limit_used_up(seconds: int) -> Reply:
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + seconds)}
        return 403, headers, b'{"message": "API rate limit exceeded"}'

    def page(self, query: dict[str, list[str]]) -> Reply:
        size = min(100, int(query.get("per_page", ["30"])[0]))
        number = int(query.get("page", ["1"])[0])
        listed = [
            {
                "tag_name": tag,
                "draft": False,
                "prerelease": tag in self.prereleases,
                "published_at": f"{self.published.get(tag, LONG_AGO):%Y-%m-%dT%H:%M:%SZ}",
                "assets": [
                    {
                        "name": name,
                        "browser_download_url": f"{self.url}/download/{tag}/{name}",
                        "digest": f"sha256:{hashlib.sha256(contents).hexdigest()}"
                        if self.gives_digests
                        else None,
                        "updated_at": f"{self.published.get(tag, LONG_AGO):%Y-%m-%dT%H:%M:%SZ}",
                    }
                    for name, contents in files.items()
                ],
            }
            for tag, files in list(self.releases.items())[::-1][(number - 1) * size : number * size]
        ]
        pages = {"prev": number - 1, "next": number + 1 if number * size < len(self.releases) else 0}
        address = f"{self.url}/repositories/1/releases?per_page={size}"
        links = [f'<{address}&page={page}>; rel="{relation}"' for relation, page in pages.items() if page]
        return 200, {"Link": ", ".join(links)}, json.dumps(listed).encode()

    def answer(self, target: str) -> Reply:
        address = urlsplit(target)
        match address.path.split("/")[1:]:
            case ["repos", "old", "name", "releases"]:
                return 301, {"Location": f"{self.url}/repositories/1/releases?{address.query}"}, b""
            case [*repository, "releases"] if "/".join(repository) in (
                f"repos/{self.name}",
                "repositories/1",
            ):
                return self.interruptions.pop(0) if self.interruptions else self.page(parse_qs(address.query))
            case ["download", tag, name]:
                return 302, {"Location": f"{self.url}/storage/{tag}/{name}"}, b""
            case ["storage", tag, name]:
                return (503, {}, b"") if tag in self.broken_downloads else (200, {}, self.releases[tag][name])
        return 404, {}, b'{"message": "Not Found"}'


class _Handler(Handler):
    server: GitHub

    def do_GET(self) -> None:
        self.server.requests.append((self.path, self.headers["Authorization"]))
        self.send(self.server.answer(self.path))
