# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: attn
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_4_1
model: {units: 256}
train: {epochs: 23, batch_size: 64, penalty: l2, optimizer: adam}
published: {bleu: 21.9, accuracy: 0.401}
