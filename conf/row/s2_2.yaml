# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s2_2
model: {reverse_source: true}
train: {members: 1}
rescore: {lists_from: gru, n_best: 100}
published: {bleu: 35.85}
