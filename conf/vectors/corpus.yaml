# @package _global_
# word2vec, trained on the tokens of the training part.
vectors: {name: corpus, source: corpus, target: corpus}
