# @package _global_
# Short everyday sentences. data.target picks the language: el, de, fr, fa and others.
data:
  name: tatoeba
  corpora: [tatoeba]
