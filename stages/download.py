"""Gather the corpus and the word vectors: python stages/download.py data=tatoeba"""

from metaphrase.pipeline.entry import main

if __name__ == "__main__":
    main(__file__)
