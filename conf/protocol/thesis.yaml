# @package _global_
# What the rows of the thesis's tables share: its words, its split, its printed epochs and greedy search.
data: {source: en, target: el, split: random}
text: {tokens: thesis_words}
train: {patience: null, learning_rate: null}
decode: {beam: 1, exact: true}
evaluate:
  examples: [Never tell lies., We need money., You were happy., Tom wants to stay in Boston.]
