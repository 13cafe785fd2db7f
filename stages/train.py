"""Train; by hand, also decode and evaluate: python stages/train.py -m model=attn,bilstm"""

from metaphrase.pipeline.entry import main

if __name__ == "__main__":
    main(__file__)
