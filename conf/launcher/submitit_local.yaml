# @package _global_
# Submitit without Slurm, to try a sweep before it goes to a cluster. All jobs start at once, on a core each.
defaults:
  - override /hydra/launcher: submitit_local
hydra:
  mode: MULTIRUN
  job: {env_set: {OMP_NUM_THREADS: "1"}}
  launcher:
    timeout_min: 10080 # its own default stops a job after an hour
