# @package _global_
defaults:
  - /protocol/slides
  - _self_
  - override /data: tatoeba
  - override /model: deep
row: s1_4
model: {reverse_source: true}
train: {members: 2}
decode: {beam: 12}
published: {bleu: 33.27}
