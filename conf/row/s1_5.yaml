# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s1_5
model: {reverse_source: true}
train: {members: 5}
decode: {beam: 2}
published: {bleu: 34.5}
