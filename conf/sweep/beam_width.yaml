# @package _global_
# BLEU against the beam's width, under both scores. Each model is trained once.
defaults:
  - override /data: tatoeba
sweep: beam_width
decode: {exact: true} # pruning would make a wide beam narrow
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: seq2seq,attn
      decode.score: sum,mean
      decode.beam: 1,2,5,12
