"""Read, clean and split the corpus: python stages/preprocess.py data=ecdc"""

from metaphrase.pipeline.entry import main

if __name__ == "__main__":
    main(__file__)
