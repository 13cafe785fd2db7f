# @package _global_
# The default: padding reaches neither the encoder nor the loss.
model: {unmasked_padding: 0}
