# @package _global_
# The model-written phrasebook in sample/. It shows the pipeline working, and measures nothing.
data:
  name: sample
  corpora: [sample]
