# @package _global_
# What wins on a small corpus, for any architecture. A null is sized to the corpus.
recipe: tuned
text: {tokens: subwords, vocabulary: null}
vectors: {name: none, source: none, target: none}
model: {tie_embeddings: true, embedding: 256, dropout: null, feed_attention: false, uniform_init: null}
train:
  epochs: null
  batch_size: null
  optimizer: muon
  learning_rate: null
  weight_decay: 0.1
  schedule: linear
  clip_norm: null
  loss_per: token
  penalty: none
  label_smoothing: 0.1
  patience: null
decode: {beam: 5}
