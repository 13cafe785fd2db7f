# @package _global_
# Sutskever's stacked LSTM and his training, at a size for two cores. deep_full is the paper's size.
recipe: sutskever
model: {name: deep, layers: 2, units: 256, embedding: 256, uniform_init: 0.08}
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
decode: {beam: 12}
