# @package _global_
# Embeddings start at random.
vectors: {name: none, source: none, target: none}
