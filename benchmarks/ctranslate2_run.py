"""`ctranslate2_run.py MODEL TOKENS.json`, in the peers' environment: translations and their times, as JSON."""

import json
import statistics
import sys
import time
from pathlib import Path

import ctranslate2

_, model, given = sys.argv
order = json.loads(Path(given).read_bytes())
options = {"beam_size": 5, "max_decoding_length": order["limit"]}

# One batch to a core is its fastest way on a CPU.
workers = order["threads"] if order["device"] == "cpu" else 1
translator = ctranslate2.Translator(model, order["device"], compute_type="int8", inter_threads=workers, intra_threads=1)
translator.translate_batch(order["sources"][:1], **options)
started = time.perf_counter()
found = translator.translate_batch(order["sources"], max_batch_size=64, **options)
seconds, each = time.perf_counter() - started, []
for source in order["singles"]:
    started = time.perf_counter()
    translator.translate_batch([source], **options)
    each.append(time.perf_counter() - started)
print(json.dumps([[result.hypotheses[0] for result in found], seconds, statistics.median(each)]))
