# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: eu
  - override /model: seq2seq
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_2_3
model: {units: 256}
train: {epochs: 30, batch_size: 64, penalty: l2, optimizer: sgd}
published: {bleu: 16.0, accuracy: 0.152}
