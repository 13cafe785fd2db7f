# @package _global_
# As published: word tokens, word vectors, Adam at 0.01, batches of 64, a stop after three poor epochs.
recipe: thesis
text: {tokens: words, placeholders: false}
vectors: {name: corpus, source: corpus, target: corpus}
model: {uniform_init: null, tie_embeddings: false}
train:
  optimizer: adam
  learning_rate: null
  momentum: 0.9
  schedule: constant
  clip_norm: null
  loss_per: token
  batch_size: 64
  patience: 3
  label_smoothing: 0
  consistency: 0
  hints: 0
  word_swap: 0
  averaging: 0
