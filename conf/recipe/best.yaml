# @package _global_
# As many tuned models as the time allows, as one ensemble.
defaults:
  - tuned
  - _self_
  - override /model: mixed
recipe: best
train: {members: 8, minutes: 58}
