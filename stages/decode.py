"""Translate the held-out parts; by hand, also evaluate: python stages/decode.py -m decode.beam=1,5,12"""

from metaphrase.pipeline.entry import main

if __name__ == "__main__":
    main(__file__)
