# @package _global_
# The states of vectors.encoder, averaged over the training part for each token.
vectors: {name: bert, source: bert, target: bert}
