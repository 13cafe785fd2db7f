# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: eu
  - override /model: seq2seq
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_2_1
model: {units: 256}
train: {epochs: 35, batch_size: 64, penalty: l2, optimizer: adam}
published: {bleu: 13.0, accuracy: 0.192}
