# @package _global_
# The shortest way to a good model: the tuned recipe, with fewer epochs and less noise.
defaults: [tuned, _self_]
recipe: quick
model: {embedding: 128, dropout: 0.1, units: 256}
train: {effort: 0.35, consistency: 0, word_swap: 0.1, averaging: 0, learning_rate: 0.008}
