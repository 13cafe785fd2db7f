# @package _global_
# GloVe for English (50, 100, 200 or 300, by model.embedding) and NLPL's word2vec for Greek (100 only).
vectors: {name: pretrained, source: pretrained, target: pretrained}
model: {target_embedding: 100}
