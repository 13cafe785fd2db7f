# What `dvc repro` runs, and what sweeps start from. docs/settings.md lists every key.
# To change keys under a choice:  model: {name: attn, units: 256}
#                                 data: {name: files, train: memory.tmx, source: en, target: de}
data: sample
model: null # attn, unless the recipe chooses
seed: 1
device: auto

# A null leaves the value to the model and its recipe. The keys stand here for `dvc exp run -S` to find.
recipe: null
vectors: null
row: null
train:
  epochs: null
  batch_size: null
  optimizer: null
  learning_rate: null
decode:
  beam: null
  score: null
