# @package _global_
# A Slurm job array, with one GPU to a job. A job that runs out of time is queued again, and resumes.
defaults:
  - override /hydra/launcher: submitit_slurm
hydra:
  mode: MULTIRUN
  launcher: {gpus_per_node: 1, cpus_per_task: 4, mem_gb: 16, timeout_min: 240, max_num_timeout: 10}
