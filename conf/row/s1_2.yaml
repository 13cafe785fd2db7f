# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s1_2
model: {reverse_source: true}
train: {members: 1}
decode: {beam: 12}
published: {bleu: 30.59}
