# @package _global_
# What wins on a small corpus, for any architecture. A null is sized to the corpus and the architecture.
recipe: tuned
text: {tokens: subwords, vocabulary: null, placeholders: true}
vectors: {name: none, source: none, target: none}
model:
  units: null
  embedding: 160
  tie_embeddings: true
  feed_attention: false
  copy_gate: true
  dropout: null
  uniform_init: null
train:
  epochs: null
  batch_size: null
  optimizer: muon
  learning_rate: null
  weight_decay: 0.15
  schedule: linear
  clip_norm: null
  loss_per: token
  penalty: none
  label_smoothing: 0.1
  consistency: 2
  hints: 25
  word_swap: 0.2
  averaging: 0.15
  patience: null
decode: {beam: 5}
