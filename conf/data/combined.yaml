# @package _global_
# Trained on together and scored apart. With the stand-in: 'data.corpora=[tatoeba,ecdc]'
defaults: [eu, _self_]
data:
  name: combined
  corpora: [tatoeba, eu]
