# @package _global_
# The thesis's table 4.2: a bidirectional encoder.
model: {name: bilstm, units: 512, bidirectional: true, dropout: 0.05}
train: {epochs: 14, penalty: l2, weight_penalty: 0.001}
