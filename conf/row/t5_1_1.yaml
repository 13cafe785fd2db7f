# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: tatoeba
  - override /model: seq2seq
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_1_1
model: {units: 256}
train: {epochs: 12, batch_size: 64, penalty: l2, optimizer: adam}
published: {bleu: 22.4, accuracy: 0.423}
