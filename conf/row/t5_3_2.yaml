# @package _global_
defaults:
  - /protocol/thesis
  - _self_
  - override /data: eu
  - override /model: bilstm
  - override /recipe: thesis
  - override /vectors: pretrained
row: t5_3_2
model: {units: 512}
train: {epochs: 19, batch_size: 64, penalty: l2, optimizer: adam}
published: {bleu: 14.5, accuracy: 0.2643}
