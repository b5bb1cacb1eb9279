title: "spacy-distparse"
description: >
  Train, distil and package Universal Dependencies parsers. The default treebank is UD English-EWT,
  which `python -m spacy project assets` downloads. For your own, which needs no download, set
  --vars.name, --vars.lang, --vars.train, --vars.dev and --vars.test.

vars:
  # Results go to output/<name>/.
  name: "ewt"
  # A spaCy language code, or xx for any language.
  lang: "en"
  # CoNLL-U files, plain or gzipped.
  train: "assets/en_ewt/en_ewt-ud-train.conllu"
  dev: "assets/en_ewt/en_ewt-ud-dev.conllu"
  test: "assets/en_ewt/en_ewt-ud-test.conllu"
  # no-xpos drops the treebank's own tags, where they are mostly unset or too many to learn.
  xpos: "xpos"
  # Processes to train on, or the address of a Ray cluster that sees this folder.
  workers: 1
  ray: ""
  # For `paper` and `filter`: the tags that models read (upos, xpos, gold-upos or gold-xpos), the
  # folds for jackknifing, and a spaCy pipeline whose word vectors every network reads.
  tags: "upos"
  folds: 5
  vectors: ""
  # For `paper`: the ensemble's size, and the voters for each fold (0 is that same number).
  members: 20
  fold_members: 0
  # Names from docs/papers/paper.md, the runs of each, and auto, eisner or chu_liu_edmonds.
  students: "hamming,distilled"
  seeds: 3
  decoder: "auto"
  # 0 keeps the number in the config.
  tagger_epochs: 0
  member_epochs: 0
  student_epochs: 0
  # For `filter`: the share of dev's gold arcs to keep.
  coverage: 0.995
  # For `distill` and `distill-pipeline`: plain text with a paragraph a line, how many of its words
  # to label (0 is all), and the student's passes over them.
  text: "assets/text.txt"
  words: 0
  passes: 10
  # Real lemmas: a file, or WordNet's folder. "" takes them from the text.
  word_list: ""
  # For `distill`: a Hugging Face encoder or its folder. "" picks one for the language.
  transformer: ""
  # How many of its lowest layers to keep; 0 is all. With this, the rank and the transformer left
  # at "", a language other than English starts from xx_ud_trf if that is installed.
  teacher_layers: ""
  # The rank of its adapters. 0 trains all its weights, which takes over twice as long on a CPU.
  teacher_rank: ""
  teacher_epochs: 3
  # Pipelines to go on from: another teacher, such as a joint one, and an earlier student.
  teacher_from: ""
  student_from: ""
  # The student's BiLSTM, and the most words that it knows. 0 keeps those of student.cfg.
  student_width: 0
  student_vocabulary: 0
  # For `distill-pipeline`: any spaCy pipeline that parses, such as sv_ud_trf, or its folder.
  teacher: "en_core_web_lg"
  # spacy names the student's components as en_core_web_sm does.
  names: "fog"
  # For `package`: the pipeline, as a folder in output/<name>/, and the wheel's version.
  # Give a version three parts: spaCy reads 1.10 as the number 1.1.
  model: "model"
  version: "1.0.0"
  # For `model` and `publish`: a recipe in configs/recipes, the folder of its data, and other values
  # for the recipe's own vars, such as "words=5000,passes=1". Results go to output/<recipe>/.
  recipe: "en_ud"
  data: "data"
  set: ""

assets:
  - dest: "assets/en_ewt/en_ewt-ud-train.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-train.conllu"
    checksum: "fa9865539033efcf99ea90f8b93d6646"
    description: "UD English-EWT r2.16, training split (CC BY-SA 4.0)"
  - dest: "assets/en_ewt/en_ewt-ud-dev.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-dev.conllu"
    checksum: "cb1da95ff28a449cb9bc286c922e15e1"
    description: "UD English-EWT r2.16, development split (CC BY-SA 4.0)"
  - dest: "assets/en_ewt/en_ewt-ud-test.conllu"
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-test.conllu"
    checksum: "01630da0129f8600ef761dbcfd18b9e2"
    description: "UD English-EWT r2.16, test split (CC BY-SA 4.0)"

workflows:
  demo:
    - demo-paper
    - demo-filter
  paper:
    - check-assets
    - prepare
    - tag
    - ensemble
    - jackknife
    - students
    - export
    - speed
    - report
  filter:
    - check-assets
    - prepare
    - tag
    - train-filter
    - report-filter
  distill:
    - check-assets
    - prepare
    - teacher
    - label
    - student
  distill-pipeline:
    - label-with-pipeline
    - student-of-pipeline
  fog:
    - check-assets
    - prepare
    - train
    - evaluate
  package:
    - wheel
  model:
    - remake

# On Windows, spaCy hands a command its arguments with their quotes. `python -m spacy_distparse`
# takes those off, so give quoted arguments to no other program.
commands:
  # No deps: a missing file should get this command's message, which says how to get it.
  - name: check-assets
    help: "Check that the treebank's files exist, and that downloaded ones match their checksums"
    script:
      - 'python -m spacy_distparse check-assets "${vars.train}" "${vars.dev}" "${vars.test}"'

  - name: prepare
    help: "Check the trees, and write the splits as CoNLL-U, as bare words and as raw paragraphs"
    script:
      - >-
        python -m spacy_distparse prepare "${vars.train}" "${vars.dev}" "${vars.test}"
        --${vars.xpos} --output "output/${vars.name}/data"
    # Interpolation fuses a list item that ends with a variable and a next one that starts with one.
    # The slash keeps them apart, and is dropped from the path.
    deps:
      - "${vars.train}/"
      - "${vars.dev}/"
      - "${vars.test}/"
    outputs:
      - "output/${vars.name}/data"

  - name: train
    help: "Train the fast parser on the treebank alone"
    script:
      - >-
        python -m spacy_distparse train "output/${vars.name}/data/train.conllu"
        --dev "output/${vars.name}/data/dev.conllu" --lang ${vars.lang}
        --config configs/fog.cfg --overwrite --output "output/${vars.name}/fog/model-best"
    deps:
      - "configs/fog.cfg"
      - "output/${vars.name}/data/train.conllu"
      - "output/${vars.name}/data/dev.conllu"
    outputs:
      - "output/${vars.name}/fog/model-best"

  - name: evaluate
    help: "Score that parser on the test split, from gold words and then from raw paragraphs"
    # The scores are printed, so a second run should print them again.
    no_skip: true
    script:
      - >-
        python -m spacy_distparse parse "output/${vars.name}/data/test.words.conllu"
        --model "output/${vars.name}/fog/model-best"
        --output "output/${vars.name}/fog/test.words.conllu"
      - >-
        python -m spacy_distparse evaluate "output/${vars.name}/data/test.conllu"
        "output/${vars.name}/fog/test.words.conllu"
      - >-
        python -m spacy_distparse parse "output/${vars.name}/data/test.txt"
        --model "output/${vars.name}/fog/model-best"
        --output "output/${vars.name}/fog/test.raw.conllu"
      - >-
        python -m spacy_distparse evaluate "output/${vars.name}/data/test.conllu"
        "output/${vars.name}/fog/test.raw.conllu"
    deps:
      - "output/${vars.name}/data"
      - "output/${vars.name}/fog/model-best"
    outputs:
      - "output/${vars.name}/fog/test.words.conllu"
      - "output/${vars.name}/fog/test.raw.conllu"

  - name: tag
    help: "Predict the tags that later steps share, by jackknifing on the training split"
    script:
      - >-
        python -m spacy_distparse paper tag "output/${vars.name}"
        --lang ${vars.lang} --tags ${vars.tags} --vectors "${vars.vectors}"
        --decoder ${vars.decoder} --folds ${vars.folds} --epochs ${vars.tagger_epochs}
        --configs configs --workers ${vars.workers} --ray "${vars.ray}"
    deps:
      - "configs/tagger.cfg"
      - "output/${vars.name}/data"
    outputs:
      - "output/${vars.name}/tagged"

  - name: ensemble
    help: "Train stack LSTMs on the whole training split, and score their consensus"
    script:
      - >-
        python -m spacy_distparse paper ensemble "output/${vars.name}"
        --members ${vars.members} --epochs ${vars.member_epochs}
        --configs configs --workers ${vars.workers} --ray "${vars.ray}"
    deps:
      - "configs/stack_lstm.cfg"
      - "output/${vars.name}/tagged"
    outputs:
      - "output/${vars.name}/single.conllu"
      - "output/${vars.name}/ensemble.conllu"
      - "output/${vars.name}/scores/ensemble.json"

  - name: jackknife
    help: "Collect votes on each training sentence from members that never saw it"
    script:
      - >-
        python -m spacy_distparse paper jackknife "output/${vars.name}"
        --members ${vars.fold_members} --folds ${vars.folds} --epochs ${vars.member_epochs}
        --configs configs --workers ${vars.workers} --ray "${vars.ray}"
    deps:
      - "configs/stack_lstm.cfg"
      - "output/${vars.name}/tagged"
      - "output/${vars.name}/scores/ensemble.json"
    outputs:
      - "output/${vars.name}/train.votes"

  - name: students
    help: "Train graph-based parsers with the Hamming cost and with the distillation cost"
    script:
      - >-
        python -m spacy_distparse paper students "output/${vars.name}"
        --students "${vars.students}" --seeds ${vars.seeds} --epochs ${vars.student_epochs}
        --configs configs --workers ${vars.workers} --ray "${vars.ray}"
    deps:
      - "configs/hamming.cfg"
      - "configs/distilled.cfg"
      - "output/${vars.name}/tagged"
      - "output/${vars.name}/train.votes"
    outputs:
      - "output/${vars.name}/hamming.conllu"
      - "output/${vars.name}/distilled.conllu"

  - name: export
    help: "Save each parser, behind its tagger, as a spaCy pipeline"
    script:
      - 'python -m spacy_distparse paper export "output/${vars.name}"'
    deps:
      - "output/${vars.name}/runs"
      - "output/${vars.name}/scores/ensemble.json"
    outputs:
      - "output/${vars.name}/pipelines"

  - name: speed
    help: "Time one member, the ensemble and the student"
    script:
      - 'python -m spacy_distparse paper speed "output/${vars.name}"'
    deps:
      - "output/${vars.name}/pipelines"
    outputs:
      - "output/${vars.name}/scores/speed.json"

  - name: report
    help: "Print the experiment's tables"
    no_skip: true
    script:
      - 'python -m spacy_distparse paper report "output/${vars.name}"'
    deps:
      - "output/${vars.name}/scores"
    outputs:
      - "output/${vars.name}/paper.md"

  - name: train-filter
    help: "Fit the arc filter to the predicted tags, and save it behind the tagger"
    script:
      - >-
        python -m spacy_distparse filter train "output/${vars.name}"
        --coverage ${vars.coverage} --config configs/filter.cfg
    deps:
      - "configs/filter.cfg"
      - "output/${vars.name}/tagged"
    outputs:
      - "output/${vars.name}/filter"

  - name: report-filter
    help: "Print what each stage of the filter keeps and removes on the test split"
    no_skip: true
    script:
      - 'python -m spacy_distparse filter report "output/${vars.name}"'
    deps:
      - "output/${vars.name}/filter"
    outputs:
      - "output/${vars.name}/filter.md"

  - name: teacher
    help: "Fine-tune a transformer on the treebank"
    script:
      - >-
        python -m spacy_distparse teacher "output/${vars.name}/data/train.conllu"
        "output/${vars.name}/data/dev.conllu" --lang ${vars.lang} --text "${vars.text}"
        --transformer "${vars.transformer}" --layers "${vars.teacher_layers}"
        --rank "${vars.teacher_rank}"
        --word-list "${vars.word_list}" --start-from "${vars.teacher_from}"
        --epochs ${vars.teacher_epochs} --overwrite --output "output/${vars.name}/teacher"
    deps:
      - "configs/teacher.cfg"
      - "${vars.text}/"
      - "output/${vars.name}/data/train.conllu"
      - "output/${vars.name}/data/dev.conllu"
    outputs:
      - "output/${vars.name}/teacher/model-last"

  - name: label
    help: "Label the text with that teacher. A rerun keeps the finished shards"
    script:
      - >-
        python -m spacy_distparse label "${vars.text}" --int8 --max-words ${vars.words}
        --teacher "output/${vars.name}/teacher/model-last"
        --workers ${vars.workers} --ray "${vars.ray}" --output "output/${vars.name}/labelled"
    deps:
      - "${vars.text}/"
      - "output/${vars.name}/teacher/model-last"
    outputs:
      - "output/${vars.name}/labelled"

  - name: student
    help: "Train and calibrate the small pipeline on the treebank and the labelled text"
    script:
      - >-
        python -m spacy_distparse student "output/${vars.name}/labelled" --passes ${vars.passes}
        --config configs/student.cfg --word-list "${vars.word_list}"
        --teacher "output/${vars.name}/teacher/model-last" --start-from "${vars.student_from}"
        --width ${vars.student_width} --vocabulary ${vars.student_vocabulary}
        --train "output/${vars.name}/data/train.conllu" --dev "output/${vars.name}/data/dev.conllu"
        --overwrite --output "output/${vars.name}/model"
    deps:
      - "configs/student.cfg"
      - "output/${vars.name}/labelled"
      - "output/${vars.name}/data/train.conllu"
    outputs:
      - "output/${vars.name}/model"

  - name: label-with-pipeline
    help: "Label the text with the pipeline in vars.teacher"
    script:
      - >-
        python -m spacy_distparse label "${vars.text}" --int8 --max-words ${vars.words}
        --teacher "${vars.teacher}" --workers ${vars.workers} --ray "${vars.ray}"
        --output "output/${vars.name}/labelled"
    deps:
      - "${vars.text}/"
    outputs:
      - "output/${vars.name}/labelled"

  - name: student-of-pipeline
    help: "Train a small pipeline with that teacher's tokenizer, labels and entities, without a treebank"
    script:
      - >-
        python -m spacy_distparse student "output/${vars.name}/labelled" --passes ${vars.passes}
        --config configs/student.cfg --word-list "${vars.word_list}"
        --teacher "${vars.teacher}" --names ${vars.names} --start-from "${vars.student_from}"
        --width ${vars.student_width} --vocabulary ${vars.student_vocabulary} --device cpu
        --overwrite --output "output/${vars.name}/model"
    deps:
      - "configs/student.cfg"
      - "output/${vars.name}/labelled"
    outputs:
      - "output/${vars.name}/model"

  # A recipe keeps its own record of which steps are finished.
  - name: remake
    help: "Make and score the model of vars.recipe, from vars.data. A rerun goes on where it stopped"
    no_skip: true
    script:
      - >-
        python -m spacy_distparse remake "${vars.recipe}" --data "${vars.data}"
        --set "${vars.set}" --workers ${vars.workers} --output output

  - name: publish
    help: "In a clone, replace the ready model with the one just made, and update its card"
    no_skip: true
    script:
      - >-
        python -m spacy_distparse publish "${vars.recipe}" --data "${vars.data}"
        --set "${vars.set}" --output output

  - name: demo-paper
    help: "Run the paper workflow with small vars on the sample treebank"
    no_skip: true
    script:
      - >-
        python -m spacy project run paper . --vars.name demo --vars.lang en
        --vars.train assets/sample/train.conllu --vars.dev assets/sample/dev.conllu
        --vars.test assets/sample/test.conllu --vars.folds 2 --vars.tagger_epochs 3
        --vars.members 3 --vars.fold_members 2 --vars.member_epochs 3
        --vars.seeds 1 --vars.student_epochs 3
    deps:
      - "assets/sample"
    outputs:
      - "output/demo/paper.md"

  - name: demo-filter
    help: "Run the filter workflow with small vars on the sample treebank"
    no_skip: true
    script:
      - >-
        python -m spacy project run filter . --vars.name demo --vars.lang en
        --vars.train assets/sample/train.conllu --vars.dev assets/sample/dev.conllu
        --vars.test assets/sample/test.conllu --vars.folds 2 --vars.tagger_epochs 3
    deps:
      - "assets/sample"
    outputs:
      - "output/demo/filter.md"

  - name: wheel
    help: "Turn the pipeline in output/<name>/<model>/ into an installable wheel"
    script:
      - >-
        python -m spacy_distparse package "output/${vars.name}/${vars.model}"
        --name "${vars.name}" --version "${vars.version}" --output "output/${vars.name}/dist"
    deps:
      - "output/${vars.name}/${vars.model}"
    outputs:
      - "output/${vars.name}/dist"
