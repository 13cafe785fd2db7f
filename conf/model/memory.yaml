# @package _global_
# No network: the translation of the nearest training sentence by TF-IDF.
model: {name: memory, architecture: memory}
vectors: {name: none, source: none, target: none}
