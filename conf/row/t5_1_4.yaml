# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: seq2seq
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_1_4
model: {units: 256}
train: {epochs: 13, batch_size: 64, penalty: l1, optimizer: rmsprop}
published: {bleu: 13.0, accuracy: 0.243}
