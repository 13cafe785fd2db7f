# @package _global_
# Jobs side by side on this machine: one to each GPU, or without any, one to each core.
defaults:
  - override /hydra/launcher: joblib
hydra:
  mode: MULTIRUN
  launcher: {n_jobs: "${gpus_or:-1}", batch_size: 1}
