# @package _global_
# The thesis's table 4.1: an LSTM encoder and decoder.
model: {name: seq2seq, units: 256, dropout: 0.05}
train: {epochs: 12, penalty: l2, weight_penalty: 0.001, bias_penalty: 0.0001}
