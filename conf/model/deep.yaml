# @package _global_
# Sutskever's stacked LSTM, at a size for two cores. deep_full is the paper's size.
defaults: [/recipe/sutskever, _self_]
model: {name: deep, layers: 2, units: 256, embedding: 256}
