# Sweeps key their cache by these same deps and params.
stages:
  configure:
    desc: Resolve conf/ and params.yaml, and notice changed input files
    cmd: python stages/configure.py
    always_changed: true
    outs:
      - resolved.yaml: {cache: false, persist: true}

  download:
    cmd: python stages/download.py --dvc
    params:
      - resolved.yaml: [inputs, installed_code]
    deps:
      - stages/download.py
      - src/metaphrase/pipeline/download.py
      - src/metaphrase/pipeline/inputs.py
      - src/metaphrase/corpus/catalogue.py
      - src/metaphrase/corpus/fetch.py
      - src/metaphrase/corpus/languages.py
      - src/metaphrase/corpus/streams.py
      - src/metaphrase/text/hub.py
    outs:
      - outputs/download

  preprocess:
    cmd: python stages/preprocess.py --dvc
    params:
      - resolved.yaml: [data, text, model.checkpoint, model.prompt, installed_code]
    deps:
      - outputs/download/corpus
      - outputs/download/pretrained
      - stages/preprocess.py
      - src/metaphrase/pipeline/preprocess.py
      - src/metaphrase/corpus
      - src/metaphrase/text
      - src/metaphrase/evaluation/figures.py
    outs:
      - outputs/preprocess

  embed:
    cmd: python stages/embed.py --dvc
    params:
      - resolved.yaml: [vectors, model.embedding, model.target_embedding, model.architecture, model.units, model.tie_embeddings, installed_code]
    deps:
      - outputs/download/vectors
      - outputs/preprocess/train.tsv
      - outputs/preprocess/tokenizers.json
      - stages/embed.py
      - src/metaphrase/pipeline/embed.py
      - src/metaphrase/text
    outs:
      - outputs/embed

  train:
    cmd: python stages/train.py --dvc
    params:
      - resolved.yaml: [model, train, partner, augment, text, seed, device, precision, data, installed_code]
    deps:
      - outputs/download/extras
      - outputs/download/pretrained
      - outputs/preprocess/train.tsv
      - outputs/preprocess/valid.tsv
      - outputs/preprocess/test.tsv # only to keep its sentences out of augmented data
      - outputs/preprocess/tokenizers.json
      - outputs/embed/vectors.safetensors
      - stages/train.py
      - src/metaphrase/pipeline/train.py
      - src/metaphrase/pipeline/augment.py
      - src/metaphrase/corpus
      - src/metaphrase/text
      - src/metaphrase/models
      - src/metaphrase/training
      - src/metaphrase/hardware.py
      - src/metaphrase/model_folder.py
      - src/metaphrase/search # these two for back-translation
      - src/metaphrase/translator.py
    outs:
      - outputs/train

  decode:
    cmd: python stages/decode.py --dvc
    params:
      - resolved.yaml: [decode, rescore, list_maker, seed, device, precision, installed_code]
    deps:
      - outputs/preprocess/valid.tsv
      - outputs/preprocess/test.tsv
      - outputs/train/model
      - stages/decode.py
      - src/metaphrase/pipeline/decode.py
      - src/metaphrase/corpus
      - outputs/preprocess/train.tsv # these three for the model whose lists are rescored
      - src/metaphrase/pipeline/train.py
      - src/metaphrase/training
      - src/metaphrase/text
      - src/metaphrase/models
      - src/metaphrase/search
      - src/metaphrase/hardware.py
      - src/metaphrase/model_folder.py
      - src/metaphrase/translator.py
    outs:
      - outputs/decode

  evaluate:
    cmd: python stages/evaluate.py --dvc
    params:
      - resolved.yaml: [inputs, data, text, vectors, model, train, augment, decode, rescore, list_maker, partner, evaluate, published, recipe, row, sweep, seed, device, precision, run_dir, installed_code]
    deps:
      - outputs/preprocess
      - outputs/embed
      - outputs/train
      - outputs/decode
      # All code, since a run is known in MLflow by all the code that made it.
      - stages
      - src/metaphrase
    outs:
      - outputs/evaluate

metrics:
  - outputs/evaluate/metrics.json

plots:
  - loss:
      x: epoch
      y: {outputs/evaluate/history.tsv: [train_loss, valid_loss]}
  - outputs/evaluate/figures
