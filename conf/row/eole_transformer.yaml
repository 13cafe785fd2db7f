# @package _global_
defaults:
  - /protocol/eole
  - _self_
  - override /data: tatoeba
  - override /model: transformer
  - override /recipe: thesis
  - override /vectors: none
row: eole_transformer
model: {units: 256, layers: 3, decoder_layers: 2, heads: 4, feed_forward: 512, tie_embeddings: true}
# Eole's batch of 2,000 tokens counts padding. On Tatoeba 33 epochs are its 2,500 steps, 400 of them warm-up.
train: {batch_tokens: 1520, epochs: 33, learning_rate: 0.0015, beta2: 0.98, schedule: inverse_root, warm_up: 0.16}
