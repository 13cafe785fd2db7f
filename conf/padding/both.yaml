# @package _global_
# The loss, too, counts each target as padded to the thesis's 60 words.
defaults: [source, _self_]
train: {unmasked_padding: 60}
