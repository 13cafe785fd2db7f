"""Score the translations and log the run: python stages/evaluate.py model=beam"""

from metaphrase.pipeline.entry import main

if __name__ == "__main__":
    main(__file__)
