# @package _global_
# What the two rows that are timed against Eole share. benchmarks/peers.py holds Eole's side.
text: {tokens: subwords, vocabulary: 3744} # 4,000 with the bytes
model: {dropout: 0.2}
train: {optimizer: adam, label_smoothing: 0.1, patience: null}
decode: {beam: 5}
