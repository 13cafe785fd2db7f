# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: seq2seq
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_1_3
model: {units: 256}
train: {epochs: 11, batch_size: 64, penalty: l2, optimizer: sgd}
published: {bleu: 18.1, accuracy: 0.291}
