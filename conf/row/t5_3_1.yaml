# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: bilstm
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_3_1
model: {units: 256}
train: {epochs: 14, batch_size: 64, penalty: l2, optimizer: adam}
published: {bleu: 20.3, accuracy: 0.3875}
