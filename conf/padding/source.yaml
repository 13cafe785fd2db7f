# @package _global_
# The encoder reads each source padded to the thesis's 40 words.
model: {unmasked_padding: 40}
