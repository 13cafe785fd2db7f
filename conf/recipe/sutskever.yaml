# @package _global_
# Sutskever's training: uniform initial weights, and clipped SGD whose rate halves every half epoch after the fifth.
recipe: sutskever
text: {tokens: words, placeholders: true}
model: {uniform_init: 0.08, tie_embeddings: false}
vectors: {name: none, source: none, target: none}
train:
  optimizer: sgd
  learning_rate: 0.7
  momentum: 0
  schedule: halving
  clip_norm: 5
  loss_per: sentence
  batch_size: 128
  epochs: 7.5
  patience: null
  label_smoothing: 0
  consistency: 0
  hints: 0
  word_swap: 0
  averaging: 0
decode: {beam: 12}
