# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s1_6
model: {reverse_source: true}
train: {members: 5}
decode: {beam: 12}
published: {bleu: 34.81}
