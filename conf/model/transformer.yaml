# @package _global_
defaults: [/recipe/tuned, _self_]
model: {name: transformer, architecture: transformer, layers: 3, decoder_layers: 2, heads: 4, feed_forward: 384}
