# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s2_3
model: {reverse_source: true}
train: {members: 5}
rescore: {lists_from: gru, n_best: 100}
published: {bleu: 36.5}
