# @package _global_
# Does reversing the source help into Persian? Beside it Greek, cut to the size of the Persian training part.
defaults:
  - override /data: tatoeba
  - override /model: gru
sweep: reversal
data: {max_pairs: 2371}
train: {epochs: 12, batch_size: 64, patience: null}
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.target: fa,el
      model.reverse_source: false,true
      seed: range(1,6)
