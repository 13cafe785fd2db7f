# @package _global_
# The thesis's table 4.3: bidirectional, and each decoder step takes in a weighted mean of the encoder's states.
model: {name: attn, units: 512, bidirectional: true, attention: dot, dropout: 0.1}
train: {epochs: 23}
