# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: seq2seq
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_1_2
model: {units: 128}
train: {epochs: 35, batch_size: 64, penalty: l2, optimizer: adam}
published: {bleu: 20.9, accuracy: 0.348}
