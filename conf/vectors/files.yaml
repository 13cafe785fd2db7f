# @package _global_
# Your own GloVe or word2vec files, as vectors.source, vectors.target or both.
vectors: {name: files, source: none, target: none}
