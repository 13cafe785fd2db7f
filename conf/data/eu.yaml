# @package _global_
# The thesis's public-administration corpus (ELRC-SHARE 649), with its length limits.
data:
  name: eu
  corpora: [eu]
  max_source_words: 40
  max_target_words: 60
