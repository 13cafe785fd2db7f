# @package _global_
# An ensemble whose members are by turns a Transformer and attn.
defaults: [transformer, _self_]
model: {name: mixed}
train: {members: 2, partner: attn}
