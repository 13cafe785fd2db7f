# @package _global_
# Cho's encoder–decoder, with GRU cells. The slides give no settings for it.
model: {name: gru, cell: gru, units: 256, dropout: 0.1}
train: {epochs: 8, learning_rate: 0.003, batch_size: 128}
