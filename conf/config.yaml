# The layers, lowest first. The command line comes last of all.
defaults:
  - schema # every key with its default, from the settings.py files in src/
  - _self_
  - data: sample
  - model: attn
  - recipe: null # null: the model's own
  - vectors: auto
  - params # params.yaml
  - optional params_data: ${data} # its keys under a named choice
  - optional params_model: ${model}
  - optional params_vectors: ${vectors}
  - sweep: null
  - row: null
  - params_row
  - launcher: null
  - override hydra/job_logging: disabled

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: .cache/hydra
    subdir: .
