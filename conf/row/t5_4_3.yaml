# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: attn
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_4_3
model: {units: 256}
train: {epochs: 11, batch_size: 32, penalty: l2, optimizer: rmsprop}
published: {bleu: 14.5, accuracy: 0.280}
