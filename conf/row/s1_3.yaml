# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s1_3
model: {reverse_source: true}
train: {members: 5}
decode: {beam: 1}
published: {bleu: 33.0}
