# @package _global_
# As published: word tokens, 100-dimensional vectors, Adam at 0.01, batches of 64, a stop after three poor epochs.
recipe: thesis
text: {tokens: words}
vectors: {name: corpus, source: corpus, target: corpus}
model: {embedding: 100, uniform_init: null}
train: {optimizer: adam, learning_rate: null, momentum: 0.9, batch_size: 64, schedule: constant, loss_per: token, patience: 3}
