"""Resolve conf/ and params.yaml into resolved.yaml, ahead of DVC's six stages."""

from metaphrase.pipeline.entry import configure

if __name__ == "__main__":
    configure(__file__)
