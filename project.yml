title: spacy-scriptframe
description: Train, evaluate and package frame parsers for football text. See docs/training.md.

vars:
  # FacebookAI/xlm-roberta-base is the larger choice.
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  # -1 is the CPU, and 0 the first GPU.
  gpu: -1
  steps: 4000
  manifest: assets/kicktionary.sha256
  kicktionary: assets/downloads/sharpfun/potsdam_soccer/e0630760039e8627d20d9502d0c7d3344b4a43aa/data/kicktionary.xml
  evaluate: --events assets/ticker_events --name-type Player

directories: [corpus, training, metrics, dist]

workflows:
  all: [fetch, convert, train, evaluate, package]

commands:
  - name: fetch
    help: Fetch Kicktionary and check its SHA-256
    script:
      - scriptframe fetch ${vars.manifest} assets/downloads
    deps: ["${vars.manifest}"]
    outputs: ["${vars.kicktionary}"]

  - name: convert
    help: Repair, merge and split Kicktionary
    script:
      - scriptframe convert-kicktionary ${vars.kicktionary} corpus
    deps: ["${vars.kicktionary}"]
    outputs: [corpus/train.jsonl, corpus/dev.spacy, corpus/test.spacy]

  - name: train
    help: Train the frame tagger on Kicktionary's human labels
    script:
      - >-
        python -m spacy train configs/frames.cfg -o training/human --gpu-id ${vars.gpu}
        --paths.checkpoint training/human/model-last --training.max_steps ${vars.steps}
        --components.frame_tagger.model.tok2vec.name ${vars.encoder}
    deps: [configs/frames.cfg, corpus/train.jsonl, corpus/dev.spacy]
    outputs: [training/human/model-last]

  - name: evaluate
    help: Score it on the test split
    script:
      - >-
        python -m spacy evaluate training/human/model-last corpus/test.spacy
        -o training/human/test.json --gpu-id ${vars.gpu}
    deps: [training/human/model-last, corpus/test.spacy]
    outputs: [training/human/test.json]

  - name: package
    help: Build it into the wheel xx_kicktionary_trf under dist/
    script:
      - >-
        python -m spacy package training/human/model-last dist
        --meta-path configs/xx_kicktionary_trf.json --build wheel --force
    deps: [training/human/model-last, configs/xx_kicktionary_trf.json]
    outputs: [dist/xx_kicktionary_trf-0.1.0]
