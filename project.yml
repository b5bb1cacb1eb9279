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
  # For `package`: the pipeline, as a folder in output/<name>/, and the wheel's version.
  # Give a version three parts: spaCy reads 1.10 as the number 1.1.
  model: "model"
  version: "1.0.0"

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
  fog:
    - check-assets
    - prepare
    - train
    - evaluate
  package:
    - wheel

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
        --output "output/${vars.name}/data"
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
        python -m spacy train configs/fog.cfg --nlp.lang ${vars.lang}
        --paths.train "output/${vars.name}/data/train.conllu"
        --paths.dev "output/${vars.name}/data/dev.conllu"
        --output "output/${vars.name}/fog"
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
