# @package _global_
# Is padding why the thesis failed on both corpora together?
defaults:
  - override /data: combined
  - override /model: seq2seq
sweep: padding
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      +padding: masked,source,both
