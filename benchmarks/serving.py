"""`python benchmarks/serving.py MODEL SENTENCES.txt`: 50 clients for a minute against `metaphrase serve`."""

import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from libretranslatepy import LibreTranslateAPI
from running import METAPHRASE

CLIENTS, SECONDS, READINGS = 50, 60, 6


def ask(address: str, sentences: list[str], until: float) -> list[float]:
    """The seconds that each answer took. A failed request ends the benchmark."""
    client, waits = LibreTranslateAPI(address), []
    source, target = (each["code"] for each in client.languages())
    while (started := time.perf_counter()) < until:
        assert client.translate(random.choice(sentences), source, target)
        waits.append(time.perf_counter() - started)
    return waits


if __name__ == "__main__":
    _, model, file = sys.argv
    sentences = [line for line in Path(file).read_text(encoding="utf-8").splitlines() if line.strip()]
    with psutil.Popen([METAPHRASE, "serve", model, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        address, megabytes = server.stdout.readline().strip(), []
        try:
            with ThreadPoolExecutor(CLIENTS) as pool:
                clients = [pool.submit(ask, address, sentences, time.perf_counter() + SECONDS) for _ in range(CLIENTS)]
                for _ in range(READINGS):
                    time.sleep(SECONDS / READINGS)
                    megabytes.append(round(server.memory_info().rss / 1e6))
        finally:
            server.terminate()
    waits = [wait for client in clients for wait in client.result()]
    middle, slow = (1000 * statistics.quantiles(waits, n=100)[place] for place in (49, 98))
    print(f"{len(waits):,} answers, no error; median {middle:.0f} ms, 99% within {slow:.0f} ms; MB: {megabytes}")
