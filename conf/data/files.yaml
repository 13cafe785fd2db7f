# @package _global_
# Your own corpus, as data.train. The parts data.valid and data.test are split off it unless you give them.
data:
  name: files
