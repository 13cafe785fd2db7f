"""Read or train word vectors: python stages/embed.py vectors.algorithm=cbow"""

from metaphrase.pipeline.entry import main

if __name__ == "__main__":
    main(__file__)
