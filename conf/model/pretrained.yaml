# @package _global_
# Fine-tunes a Hugging Face translation model. train.epochs=0 scores it as it is.
recipe: fine_tuning
model: {name: pretrained, architecture: pretrained, checkpoint: "Helsinki-NLP/opus-mt-${data.source}-${data.target}"}
vectors: {name: none, source: none, target: none}
train:
  epochs: 2
  batch_size: 32
  optimizer: adam
  learning_rate: 0.0002
  schedule: linear
  clip_norm: 1
  label_smoothing: 0.1
  patience: null
decode: {beam: 5}
