# @package _global_
# The grid behind the thesis's rows: 144 jobs. Fix a key on the command line to run a part of it.
defaults:
  - override /data: tatoeba
  - override /model: seq2seq
sweep: grid
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.units: 128,256,512
      train.penalty: l1,l2
      train.optimizer: adam,sgd,rmsprop
      train.batch_size: 32,64
      model.embedding: 50,100,200,300
