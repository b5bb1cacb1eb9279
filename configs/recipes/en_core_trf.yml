# en_core_trf: a student of en_core_web_trf 3.8.0, whose encoder starts as en_ud_trf's. It needs
# those two, the [transformers] extra and WordNet 3.0. On one core of an AMD EPYC (Zen 5), the
# labelling takes about 11 minutes and the student 26.
#
# This recipe can only approximate what made the shipped weights:
# - They come from these commands as they stood during the work on version 0.2.0. The plain text
#   was labelled with coarser 8-bit products. Training differs between versions and between CPUs.
# - The plain text has the same lines, but was shuffled by another program.
# - The confidence of their entities was fitted afterwards, on the text that
#   docs/parsing/confidence.md describes.
folder: packages/trf/spacy_distparse_trf/en_core_trf
card: packages/trf/spacy_distparse_trf/en_core_trf/README.md
meta:
  description: Accurate English with spaCy's tokens, labels, tags, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  raw/en.txt.gz: 96fccd62fb025e7fb7610ce64af3447a
  raw/en-more.txt.gz: 2d560d78dfd03fea1251f634d4cfe21e

vars:
  teacher: en_core_web_trf
  encoder_from: en_ud_trf
  wordnet: /usr/share/wordnet
  hard_words: 300000
  passes: 1.35

steps:
  plain_text: # about 400,000 words
    lines: ["$data/raw/en.txt.gz[:1900]", "$data/raw/en-more.txt.gz[:7200]"]
    shuffle: 0
  other_text: # about 1.6 million
    lines: ["$data/raw/en.txt.gz[1900:9000]", "$data/raw/en-more.txt.gz[7200:36000]"]
  hard_text: pick-text $other_text --model en_core --words 400000 --output $hard_text
  labelled:
    - >-
      label $plain_text --teacher $teacher --int8 --shard-words 25000 --workers $workers
      --output $labelled/plain
    - >-
      label $hard_text --teacher $teacher --int8 --shard-words 25000 --max-words $hard_words
      --workers $workers --output $labelled/hard
  # With under two passes, there is little to overfit. Confidence is calibrated on the last shard
  # of the plain text, which is not trained on.
  config:
    config: configs/teacher.cfg
    set: {paths.encoder_from: $encoder_from, training.dropout: 0.05, training.eval_frequency: 1000}
  student: >-
    student $labelled --teacher $teacher --names spacy --word-list $wordnet --config $config
    --dev $labelled/plain/shard-000016.conllu.gz --passes $passes --output $student --overwrite
  test_text: # about 50,000 tokens, from the lines that are kept for scoring
    lines: ["$data/raw/en-more.txt.gz[-950:]"]
  test_trees: label $test_text --teacher $teacher --output $test_trees

model: $student
scores:
  - {text: "en_core_web_trf's trees", gold: $test_trees, inputs: [raw text], punctuation: false}
