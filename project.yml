title: spacy-scriptframe
description: Train, evaluate and package frame parsers and script inducers. See docs/training.md.

vars:
  # FacebookAI/xlm-roberta-base is the larger choice.
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  # -1 is the CPU, and 0 the first GPU.
  gpu: -1
  steps: 4000
  # The pipeline that `package` builds into xx_kicktionary_trf.
  packaged: training/human/model-last
  teacher: FacebookAI/xlm-roberta-large
  manifest: assets/kicktionary.sha256
  kicktionary: assets/downloads/sharpfun/potsdam_soccer/e0630760039e8627d20d9502d0c7d3344b4a43aa/data/kicktionary.xml
  framenet: assets/downloads/framenet_v17.zip
  # One or more folders. Records with no `split` are only evaluated on.
  labels: assets/labels
  script_encoder: sentence-transformers/all-MiniLM-L6-v2
  script_steps: 2000
  script_manifest: assets/scripts.sha256
  script_assets: assets/scripts
  probed: google-bert/bert-base-uncased
  # configs/probes_full.cfg is the choice for a GPU.
  probes: configs/probes.cfg

  # Shorthands for the commands below.
  run: python -m spacy_scriptframe
  train: python -m spacy train
  name: --components.frame_tagger.model.tok2vec.name
  score: python -m spacy_scriptframe evaluate --events assets/ticker_events --name-type Player
  shipped: spacy_scriptframe/pipelines/xx_kicktionary
  everyday: spacy_scriptframe/pipelines/en_scripts
  probe: --components.script_inducer.model

directories: [corpus, training, metrics, dist]

workflows:
  all:
    [fetch, convert, train, evaluate, package, fetch-scripts, convert-scripts, train-scripts,
     evaluate-scripts, package-scripts]
  script-corpus: [fetch-scripts, convert-scripts]
  probes:
    [fetch-scripts, convert-scripts, finetuning, ptuning, ptuning-freeze, score-probes, report]
  release-scripts: [fetch-scripts, convert-scripts, train-scripts, export-scripts, report]
  paper:
    [fetch, convert, fetch-texts, convert-labels, simple, adapt, champions, convert-framenet,
     framenet, berkeley, score-paper, report]
  labels: [fetch, convert, fetch-texts, convert-labels, train, with-labels, score-labels, report]
  release:
    [fetch, convert, fetch-texts, convert-labels, teacher, label, label-german, student, refine,
     export, convert-passages, passages, export-passages, score-release, score-passages, report]

commands:
  - name: fetch
    help: Fetch Kicktionary and check its SHA-256
    script: ["${vars.run} fetch ${vars.manifest} assets/downloads"]
    deps: ["${vars.manifest}"]
    outputs: ["${vars.kicktionary}"]

  - name: convert
    help: Repair, merge and split Kicktionary
    script: ["${vars.run} convert-kicktionary ${vars.kicktionary} corpus"]
    deps: ["${vars.kicktionary}"]
    outputs: [corpus/train.jsonl, corpus/dev.spacy, corpus/test.spacy]

  - name: train
    help: Train the frame tagger on Kicktionary's human labels
    script:
      - >-
        ${vars.train} configs/frames.cfg -o training/human --gpu-id ${vars.gpu}
        --paths.checkpoint training/human/model-last --training.max_steps ${vars.steps}
        ${vars.name} ${vars.encoder}
    deps: [configs/frames.cfg, corpus/train.jsonl]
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
        python -m spacy package ${vars.packaged} dist
        --meta-path configs/xx_kicktionary_trf.json --build wheel --force
    deps: ["${vars.packaged}", configs/xx_kicktionary_trf.json]
    outputs: [dist/xx_kicktionary_trf-0.1.0]

  - name: fetch-scripts
    help: Fetch the corpora of everyday scripts and check their SHA-256
    script: ["${vars.run} fetch ${vars.script_manifest} assets/downloads"]

  - name: convert-scripts
    help: Split them, and leave the held-out scenarios out of training
    script: ["${vars.run} convert-scripts assets/downloads ${vars.script_assets} corpus/scripts"]

  - name: train-scripts
    help: Train the inducer of everyday scripts
    script:
      - >-
        ${vars.train} configs/scripts.cfg -o training/scripts --gpu-id ${vars.gpu}
        --paths.checkpoint training/scripts/model-last --training.max_steps ${vars.script_steps}
        --components.script_inducer.model.encoder.name ${vars.script_encoder}
    deps: [configs/scripts.cfg, corpus/scripts]
    outputs: [training/scripts/model-last]

  - name: evaluate-scripts
    help: Score it on the probing paper's 60 events
    script:
      - >-
        ${vars.run} evaluate-scripts training/scripts/model-last corpus/scripts
        -o training/scripts/test.json --gpu-id ${vars.gpu}
    deps: [training/scripts/model-last, corpus/scripts]
    outputs: [training/scripts/test.json]

  - name: package-scripts
    help: Build it into the wheel en_scripts_trf under dist/
    script:
      - >-
        python -m spacy package training/scripts/model-last dist
        --meta-path configs/en_scripts_trf.json --build wheel --force
    deps: [training/scripts/model-last, configs/en_scripts_trf.json]
    outputs: [dist/en_scripts_trf-0.1.0]

  - name: export-scripts
    help: Export it into the library as en_scripts, and write its metrics
    script:
      - ${vars.run} export training/scripts/model-last ${vars.everyday} --meta configs/en_scripts.json
      - ${vars.run} evaluate-scripts en_scripts corpus/scripts -o metrics/en_scripts.json --beyond

  - name: finetuning
    help: Train the probing paper's three probes by fine-tuning
    script:
      - >-
        ${vars.train} ${vars.probes} -o training/probes/finetuning --gpu-id ${vars.gpu}
        --paths.checkpoint training/probes/finetuning/model-last
        ${vars.probe}.name ${vars.probed} ${vars.probe}.mode finetuning
    deps: ["${vars.probes}", corpus/scripts/paper.jsonl]
    outputs: [training/probes/finetuning/model-last]

  - name: ptuning
    help: Train the probing paper's three probes by P-tuning
    script:
      - >-
        ${vars.train} ${vars.probes} -o training/probes/ptuning --gpu-id ${vars.gpu}
        --paths.checkpoint training/probes/ptuning/model-last
        ${vars.probe}.name ${vars.probed} ${vars.probe}.mode ptuning
    deps: ["${vars.probes}", corpus/scripts/paper.jsonl]
    outputs: [training/probes/ptuning/model-last]

  - name: ptuning-freeze
    help: Train the probing paper's three probes by P-tuning, with the encoder frozen
    script:
      - >-
        ${vars.train} ${vars.probes} -o training/probes/ptuning_freeze --gpu-id ${vars.gpu}
        --paths.checkpoint training/probes/ptuning_freeze/model-last
        ${vars.probe}.name ${vars.probed} ${vars.probe}.mode ptuning_freeze
    deps: ["${vars.probes}", corpus/scripts/paper.jsonl]
    outputs: [training/probes/ptuning_freeze/model-last]

  - name: score-probes
    help: Write the metrics of the four modes
    script:
      - ${vars.run} probe --model ${vars.probed} -o metrics/probes_pretrained.json --gpu-id ${vars.gpu}
      - ${vars.run} probe --model training/probes/finetuning/model-last -o metrics/probes_finetuning.json --gpu-id ${vars.gpu}
      - ${vars.run} probe --model training/probes/ptuning/model-last -o metrics/probes_ptuning.json --gpu-id ${vars.gpu}
      - ${vars.run} probe --model training/probes/ptuning_freeze/model-last -o metrics/probes_ptuning_freeze.json --gpu-id ${vars.gpu}

  - name: fetch-texts
    help: Fetch the unlabelled corpora and check their SHA-256
    script: ["${vars.run} fetch assets/texts.sha256 assets/downloads"]

  - name: convert-labels
    help: Join the model labels to their texts, and gather the unlabelled text
    script: ["${vars.run} convert-labels ${vars.kicktionary} assets/downloads corpus ${vars.labels}"]

  - name: simple
    help: The paper's Simple strategy
    script:
      - >-
        ${vars.train} configs/paper.cfg -o training/simple --gpu-id ${vars.gpu}
        --paths.checkpoint training/simple/model-last
    deps: [configs/paper.cfg, corpus/train.jsonl]
    outputs: [training/simple/model-last]

  - name: adapt
    help: Masked-LM training of XLM-R on football text
    script:
      - >-
        ${vars.run} adapt FacebookAI/xlm-roberta-base corpus/unlabelled --sentences 11920
        -o training/champions-encoder --gpu-id ${vars.gpu}
    deps: [corpus/unlabelled]
    outputs: [training/champions-encoder]

  - name: champions
    help: The paper's Champions strategy, on the adapted encoder
    script:
      - >-
        ${vars.train} configs/paper.cfg -o training/champions --gpu-id ${vars.gpu}
        --paths.checkpoint training/champions/model-last ${vars.name} training/champions-encoder
    deps: [configs/paper.cfg, corpus/train.jsonl, training/champions-encoder]
    outputs: [training/champions/model-last]

  - name: convert-framenet
    help: Split the full text of FrameNet 1.7
    script: ["${vars.run} convert-framenet ${vars.framenet} corpus/framenet"]
    deps: ["${vars.framenet}"]
    outputs: [corpus/framenet]

  - name: framenet
    help: Train on FrameNet, and keep only the encoder
    script:
      - >-
        ${vars.train} configs/paper.cfg -o training/framenet --gpu-id ${vars.gpu}
        --paths.checkpoint training/framenet/model-last --training.max_steps 1000
        --paths.corpus corpus/framenet --paths.dev corpus/framenet/dev.spacy
      - ${vars.run} save-encoder training/framenet/model-last training/berkeley-encoder
    deps: [configs/paper.cfg, corpus/framenet]
    outputs: [training/berkeley-encoder]

  - name: berkeley
    help: The paper's Berkeley strategy, on FrameNet's encoder
    script:
      - >-
        ${vars.train} configs/paper.cfg -o training/berkeley --gpu-id ${vars.gpu}
        --paths.checkpoint training/berkeley/model-last ${vars.name} training/berkeley-encoder
    deps: [configs/paper.cfg, corpus/train.jsonl, training/berkeley-encoder]
    outputs: [training/berkeley/model-last]

  - name: score-paper
    help: Write the metrics of the three strategies
    script:
      - ${vars.score} training/simple/model-last corpus -o metrics/simple.json --gpu-id ${vars.gpu}
      - ${vars.score} training/champions/model-last corpus -o metrics/champions.json --gpu-id ${vars.gpu}
      - ${vars.score} training/berkeley/model-last corpus -o metrics/berkeley.json --gpu-id ${vars.gpu}

  - name: with-labels
    help: Train as `train` does, but on the teacher's mix of human and model labels
    script:
      - >-
        ${vars.train} configs/teacher.cfg -o training/with_labels --gpu-id ${vars.gpu}
        --paths.checkpoint training/with_labels/model-last --training.max_steps ${vars.steps}
        --training.batcher.size 16 --training.optimizer.learn_rate 0.002
        --components.frame_tagger.model.width 128 --components.frame_tagger.model.depth 1
        ${vars.name} ${vars.encoder}
    deps: &teacher-inputs
      [configs/teacher.cfg, corpus/partial.jsonl, corpus/kicktionary_full.jsonl, corpus/plain.jsonl,
       corpus/commentary.jsonl, corpus/written.jsonl, corpus/languages.jsonl, corpus/other_senses.jsonl]
    outputs: [training/with_labels/model-last]

  - name: score-labels
    help: Write the metrics with and without the model labels
    script:
      - ${vars.score} training/human/model-last corpus -o metrics/human.json --gpu-id ${vars.gpu}
      - ${vars.score} training/with_labels/model-last corpus -o metrics/with_labels.json --gpu-id ${vars.gpu}

  - name: teacher
    help: Train the teacher
    script:
      - >-
        ${vars.train} configs/teacher.cfg -o training/teacher --gpu-id ${vars.gpu}
        --paths.checkpoint training/teacher/model-last ${vars.name} ${vars.teacher}
    deps: *teacher-inputs
    outputs: [training/teacher/model-last]

  - name: label
    help: Have the teacher complete Kicktionary's labels and label the unlabelled text
    script:
      - >-
        ${vars.run} label training/teacher/model-last -o corpus/distilled --gpu-id ${vars.gpu}
        corpus/partial.jsonl corpus/unlabelled/goal.jsonl corpus/unlabelled/echoes.jsonl
        corpus/unlabelled/ticker.jsonl assets/texts/written.jsonl
    deps: [training/teacher/model-last, corpus/unlabelled, assets/texts]
    outputs:
      [corpus/distilled/partial.jsonl, corpus/distilled/goal.jsonl, corpus/distilled/echoes.jsonl,
       corpus/distilled/ticker.jsonl, corpus/distilled/written.jsonl]

  - name: label-german
    help: The same for the German tickers, which are half of the text
    script:
      - >-
        ${vars.run} label training/teacher/model-last -o corpus/distilled --gpu-id ${vars.gpu}
        corpus/unlabelled/bundesliga.jsonl
    deps: [training/teacher/model-last, corpus/unlabelled]
    outputs: [corpus/distilled/bundesliga.jsonl]

  - name: student
    help: Distil the teacher into the student
    script:
      - >-
        ${vars.train} configs/student.cfg -o training/student --gpu-id ${vars.gpu}
        --paths.checkpoint training/student/model-last
    deps: [configs/student.cfg, corpus/distilled]
    outputs: [training/student/model-last]

  - name: refine
    help: Train the student on, with colloquial ticker wording
    script:
      - >-
        ${vars.train} configs/refine.cfg -o training/refine --gpu-id ${vars.gpu}
        --paths.checkpoint training/refine/model-last
    deps: [configs/refine.cfg, training/student/model-last, corpus/idioms.jsonl, corpus/contrasts.jsonl]
    outputs: [training/refine/model-last]

  - name: export
    help: Calibrate the student, then trim, quantise and export it
    script:
      - >-
        ${vars.run} calibrate training/refine/model-last training/calibrated
        corpus/eval/commentary.jsonl corpus/eval/written.jsonl corpus/eval/idioms.jsonl
        corpus/eval/languages.jsonl corpus/eval/other_senses.jsonl
      - >-
        ${vars.run} export training/calibrated training/tagger
        --pieces 165000 --four-bits --keep corpus/distilled --keep corpus/kicktionary_full.jsonl
        --keep corpus/commentary.jsonl --keep corpus/written.jsonl --keep corpus/idioms.jsonl
        --keep corpus/languages.jsonl --keep corpus/other_senses.jsonl --keep corpus/plain.jsonl
        --keep corpus/contrasts.jsonl
    deps: [training/refine/model-last, corpus/eval]
    outputs: [training/tagger]

  - name: convert-passages
    help: Join the passage labels to their texts
    script: ["${vars.run} convert-passages assets/downloads assets/passages corpus"]

  - name: passages
    help: Train the inducer of passages of play on the exported tagger
    script:
      - >-
        ${vars.train} configs/passages.cfg -o training/passages --gpu-id ${vars.gpu}
        --paths.checkpoint training/passages/model-last
    deps: [configs/passages.cfg, training/tagger, corpus/passages_written.jsonl, corpus/passages_real.jsonl]
    outputs: [training/passages/model-last]

  - name: export-passages
    help: Export tagger and inducer into the library as xx_kicktionary
    script:
      - ${vars.run} export training/passages/model-last ${vars.shipped} --meta configs/xx_kicktionary.json
    deps: [training/passages/model-last, configs/xx_kicktionary.json]
    outputs: ["${vars.shipped}"]

  - name: score-release
    help: Write the metrics of the teacher, and of the student before and after export
    script:
      - ${vars.score} training/teacher/model-last corpus -o metrics/teacher.json --gpu-id ${vars.gpu}
      - ${vars.score} training/calibrated corpus -o metrics/student.json --gpu-id ${vars.gpu}
      - ${vars.score} xx_kicktionary corpus -o metrics/shipped.json

  - name: score-passages
    help: Write the metrics of the passages, and the typical goal of the 103 matches
    script:
      - ${vars.run} evaluate-passages xx_kicktionary corpus --goals assets/goals -o metrics/passages.json
      - >-
        ${vars.run} typical Goal corpus/matches.jsonl --format jsonl
        -o metrics/typical_goal.json --overwrite

  - name: report
    help: Rewrite the tables of the docs and the model cards
    script:
      - >-
        ${vars.run} report metrics docs/results.md docs/probes.md docs/passages.md
        ${vars.shipped}.md ${vars.everyday}.md
