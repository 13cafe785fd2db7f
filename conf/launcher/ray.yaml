# @package _global_
# A running Ray cluster, with one GPU to a job. Without GPUs: hydra.launcher.ray.remote.num_gpus=0
defaults:
  - override /hydra/launcher: ray
hydra:
  mode: MULTIRUN
  launcher:
    ray:
      init:
        address: ${oc.env:RAY_ADDRESS,auto}
        object_store_memory: null # or the plugin sets one, which a running cluster refuses
      remote:
        num_cpus: 1
        num_gpus: 1
        runtime_env:
          env_vars: # workers do not inherit these
            MLFLOW_TRACKING_URI: ${oc.env:MLFLOW_TRACKING_URI,''}
            METAPHRASE_MIRROR: ${oc.env:METAPHRASE_MIRROR,''}
