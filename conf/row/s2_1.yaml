# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s2_1
model: {reverse_source: false}
train: {members: 1}
rescore: {lists_from: gru, n_best: 100}
published: {bleu: 35.61}
