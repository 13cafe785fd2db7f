# @package _global_
defaults:
  - /protocol/eole
  - _self_
  - override /data: tatoeba
  - override /model: attn
  - override /recipe: thesis
  - override /vectors: none
row: eole_rnn
model: {units: 512, embedding: 100, attention: additive, feed_attention: true, context_layer: true}
# On Tatoeba these epochs are Eole's 2,500 steps.
train: {batch_size: 64, epochs: 12.2, learning_rate: 0.002, clip_norm: 5}
