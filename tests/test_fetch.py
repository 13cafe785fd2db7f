import gzip
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from metaphrase.corpus import fetch as fetching
from metaphrase.corpus.catalogue import Resource, public_corpus, public_vectors
from metaphrase.corpus.fetch import MIRROR, fetch
from metaphrase.errors import UserError

TEXT = "Go.\tΠάμε.\n".encode()


def zipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("ell.txt", TEXT)
        archive.writestr("other.txt", "other")
    return packed.getvalue()


@pytest.fixture
def server(monkeypatch):
    """Gives its `answers` in turn: a status, a body, and how many bytes the body falls short."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            running.agents.append(self.headers["User-Agent"])
            status, body, missing = running.answers.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body) + missing))
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.delenv(MIRROR, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    running = HTTPServer(("127.0.0.1", 0), Handler)
    running.agents, running.answers = [], []
    running.resource = Resource(f"http://127.0.0.1:{running.server_port}/ell-eng.zip", "ell.txt")
    threading.Thread(target=running.serve_forever, args=(0.01,)).start()
    yield running
    running.shutdown()
    running.server_close()


def fetched(server, folder):
    fetch(server.resource, folder / "out.txt", folder / "cache")
    return (folder / "out.txt").read_bytes()


def test_a_download_is_retried_unpacked_and_then_cached(server, tmp_path):
    server.answers += [(503, b"", 0), (200, zipped(), 0)]
    assert fetched(server, tmp_path) == fetched(server, tmp_path) == TEXT
    assert [agent.split("/")[0] for agent in server.agents] == ["metaphrase"] * 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, b"", 0), "403"),
        ((200, b"<html>Sign in</html>", 0), "no archive"),
        ((200, zipped()[:50], 99), "IncompleteRead"),
        ((200, zipped()[:50], 0), "cut-off"),
    ],
    ids=["refused", "web page", "broken connection", "cut archive"],
)
def test_a_failed_download_says_what_to_do_and_is_not_kept(server, tmp_path, monkeypatch, answer, cause):
    monkeypatch.setattr(fetching, "RETRIES", 0)
    server.answers += [answer, (200, zipped(), 0)]
    with pytest.raises(UserError, match=rf"(?s){server.resource.url}.*{cause}.*ell\.txt.*{MIRROR}"):
        fetched(server, tmp_path)
    assert fetched(server, tmp_path) == TEXT


@pytest.mark.parametrize(
    ("name", "content"), [("ell.txt", TEXT), ("ell.txt.gz", gzip.compress(TEXT)), ("ell-eng.zip", zipped())], ids=len
)
def test_the_mirror_comes_first_at_any_depth(server, tmp_path, monkeypatch, name, content):
    (tmp_path / "mirror/deep").mkdir(parents=True)
    (tmp_path / "mirror/deep" / name).write_bytes(content)
    monkeypatch.setenv(MIRROR, str(tmp_path / "mirror"))
    assert (fetched(server, tmp_path), server.agents) == (TEXT, [])


def test_languages_and_sizes_pick_the_published_file():
    assert public_corpus("tatoeba", "fa", "en").file_name == "pes.txt"
    assert public_corpus("ecdc", "en", "el").file_name == "ECDC.tmx"
    assert public_vectors("pretrained", "en", 50).file_name == "glove.6B.50d.txt"
    with pytest.raises(UserError, match="50, 100, 200, 300, not 64"):
        public_vectors("pretrained", "en", 64)
