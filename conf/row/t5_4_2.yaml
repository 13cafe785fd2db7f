# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: attn
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_4_2
model: {units: 256}
train: {epochs: 22, batch_size: 64, penalty: l1, optimizer: adam}
published: {bleu: 13.0, accuracy: 0.321}
