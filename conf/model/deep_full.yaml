# @package _global_
# Four layers of 1,000 cells, for a GPU.
defaults: [deep, _self_]
model: {name: deep_full, layers: 4, units: 1000, embedding: 1000, reverse_source: true}
