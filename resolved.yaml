# Written by `dvc repro` from conf/ and params.yaml. Edit those.
data:
  source: en
  target: el
  encoding: null
  columns: null
  name: sample
  corpora:
  - sample
  train: null
  valid: null
  test: null
  split: grouped
  seed: 1
  max_pairs: null
  max_test_sources: null
  max_source_words: 100
  max_target_words: 100
text:
  tokens: words
  vocabulary: 30000
  placeholders: false
vectors:
  name: corpus
  source: corpus
  target: corpus
  encoder: FacebookAI/xlm-roberta-base
  algorithm: skipgram
  window: 5
  epochs: 10
model:
  name: attn
  architecture: recurrent
  cell: lstm
  units: 512
  layers: 1
  decoder_layers: null
  heads: 4
  feed_forward: 512
  tie_embeddings: false
  embedding: 100
  target_embedding: null
  bidirectional: true
  attention: dot
  feed_attention: true
  context_layer: false
  copy_gate: false
  dropout: 0.1
  reverse_source: false
  uniform_init: null
  unmasked_padding: 0
  checkpoint: null
  prompt: null
train:
  epochs: 23.0
  effort: 1.0
  batch_size: 64
  batch_tokens: null
  optimizer: adam
  learning_rate: 0.01
  momentum: 0.9
  beta2: 0.999
  schedule: constant
  warm_up: 0.05
  halve_after: 5.0
  clip_norm: null
  loss_per: token
  penalty: none
  weight_penalty: 0.001
  bias_penalty: 0.0
  weight_decay: 0.0
  label_smoothing: 0.0
  consistency: 0.0
  hints: 0
  word_swap: 0.0
  averaging: 0.0
  teacher_forcing: 1.0
  patience: 3
  monitor: loss
  freeze_vectors: false
  cuda_graphs: false
  start_from: null
  members: 1
  partner: null
  minutes: null
  unmasked_padding: 0
augment:
  synonym_list: null
  synonym_vectors: null
  synonym_share: 0.3
  monolingual: null
decode:
  beam: 1
  n_best: 1
  score: mean
  temperature: 0.0
  select: score
  exact: false
rescore:
  lists_from: null
  n_best: 100
  weight: 0.5
evaluate:
  examples: []
  map_sentences: []
published:
  bleu: null
  accuracy: null
recipe: thesis
row: null
sweep: null
seed: 1
device: auto
precision: auto
run_dir: null
inputs:
  corpus/sample: phrasebook.tsv ec53df81a0579eed12f2b4dde3b6b93d6470cb071ed01e22b6a7c5a319c9e9af
list_maker: null
partner: null
installed_code: null
