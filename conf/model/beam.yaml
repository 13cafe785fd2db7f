# @package _global_
# The thesis's table 4.4: the model of table 4.1, with beam search.
defaults: [seq2seq, _self_]
model: {name: beam}
train: {epochs: 23}
decode: {beam: 5}
