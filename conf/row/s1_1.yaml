# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s1_1
model: {reverse_source: false}
train: {members: 1}
decode: {beam: 12}
published: {bleu: 26.17}
