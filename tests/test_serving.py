"""`metaphrase serve`, with a real client and a real browser."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import requests
from conftest import STORED
from libretranslatepy import LibreTranslateAPI
from playwright.sync_api import expect
from toys import COUNTING, train_toy

from metaphrase import Pair, Translator
from metaphrase.serving.batching import Batcher


def served(folder):
    command = [Path(sys.executable).with_name("metaphrase"), "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="module")
def greek():
    yield from served(STORED)


@pytest.fixture
def persian(tmp_path):
    trained, _ = train_toy([Pair("<b>one</b>", "یک <b>دو</b>")] * 16, text={"tokens": "characters"}, epochs=60)
    replace(trained, target_language="fa").save(tmp_path / "model")
    yield from served(tmp_path / "model")


def test_a_libretranslate_client_gets_its_own_answer_among_many(greek):
    assert greek.startswith("http://127.0.0.1:")
    client, sources = LibreTranslateAPI(greek), [pair.source for pair in COUNTING]
    assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["el"]}
    with ThreadPoolExecutor(20) as clients:
        answers = list(clients.map(lambda source: client.translate(source, "en", "el"), sources))
    assert answers == Translator.load(STORED).translate(sources)


def test_a_list_of_texts_keeps_its_lines_and_may_have_alternatives(greek):
    query = {"q": ["Three one.\n\nTwo.", ""], "source": "auto", "target": "el", "alternatives": 2, "api_key": ""}
    answer = requests.post(f"{greek}/translate", json=query).json()
    assert answer["translatedText"] == ["Τρία ένα.\n\nΔύο.", ""]
    assert [len(each) for each in answer["alternatives"]] == [2, 0]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"json": {"q": "One.", "target": "de"}}, 400, "from en to el only"),
        ({"json": {"target": "el"}}, 400, "q: Field required"),
        ({"data": "{", "headers": {"Content-Type": "application/json"}}, 400, "Invalid JSON"),
        ({"data": {"q": "One.", "format": "html"}}, 400, "format"),
        ({"json": {"q": "one " * 3000}}, 413, "10,000 characters"),
        ({"data": "q" * 300_000}, 413, "200,000 bytes"),
        ({"json": {"q": "One."}, "headers": {"Host": "example.org"}}, 400, "Invalid host"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(greek, options, status, message):
    answer = requests.post(f"{greek}/translate", **options)
    assert answer.status_code == status
    assert message in answer.text


def test_requests_that_wait_together_are_one_batch():
    translator, batches = Translator.load(STORED), []
    search = translator.n_best
    translator.n_best = lambda sentences, settings: batches.append(sentences) or search(sentences, settings)

    async def ask():
        batcher = Batcher(translator)
        return await asyncio.gather(batcher.n_best(["Two.", "One."], 1), batcher.n_best(["Four."], 1))

    assert [[best.text for [best] in lists] for lists in asyncio.run(ask())] == [["Δύο.", "Ένα."], ["Τέσσερα."]]
    assert batches == [["Two.", "One.", "Four."]]


def test_the_page_shows_the_translation_its_alternatives_and_the_attention(greek, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(greek)
    page.get_by_label("English").fill("Three one.")
    expect(page.get_by_label("Greek")).to_have_text("Τρία ένα.")
    expect(page.locator("#others tr")).to_have_count(5)
    expect(page.locator("#map tbody tr").first).to_contain_text("τρία")
    assert all(url.startswith(greek) for url in requested)


def test_persian_runs_right_to_left_and_markup_stays_text(persian, page):
    page.goto(persian)
    page.get_by_label("English").fill("<b>one</b>")
    expect(page.get_by_label("Persian")).to_have_text("یک <b>دو</b>")
    expect(page.get_by_label("Persian")).to_have_css("direction", "rtl")
