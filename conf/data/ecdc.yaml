# @package _global_
# The ECDC translation memory, in 25 languages: a smaller stand-in for the EU corpus.
defaults: [eu, _self_]
data:
  name: ecdc
  corpora: [ecdc]
