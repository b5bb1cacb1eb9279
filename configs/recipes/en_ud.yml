# en_ud: a student of en_ud_trf, and of UD English-EWT and -GUM. It needs packages/trf, the
# [transformers] extra and WordNet 3.0. It starts from version 0.1.0 of en_ud, so set `earlier` to
# that model's folder. A first student reads mostly hard text, and a second ends on ordinary text.
# On one core of an AMD EPYC (Zen 5), labelling takes about 20 minutes, and the students 11 and 4.
#
# This recipe can only approximate what made the shipped weights. Their first student was the
# checkpoint at half of its steps, and both learned less of their sentence boundaries from the
# treebanks. Training differs between versions and between CPUs.
folder: spacy_distparse/bundled
card: spacy_distparse/bundled/README.md
meta:
  description: English words, sentences, Universal Dependencies trees, tags, features and lemmas
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/en_ewt/train.conllu.gz: fa9865539033efcf99ea90f8b93d6646
  treebanks/en_ewt/dev.conllu.gz: cb1da95ff28a449cb9bc286c922e15e1
  treebanks/en_ewt/test.conllu.gz: 01630da0129f8600ef761dbcfd18b9e2
  treebanks/en_gum/train.conllu.gz: 287af29734f1ca37e6eda290c32902cc
  treebanks/en_gum/dev.conllu.gz: c591bf3be2900dfe151e66eb27549bba
  raw/en.txt.gz: 96fccd62fb025e7fb7610ce64af3447a
  raw/en-more.txt.gz: 2d560d78dfd03fea1251f634d4cfe21e

vars:
  teacher: en_ud_trf
  earlier: en_ud
  wordnet: /usr/share/wordnet
  hard_words: 1300000
  short_words: 150000
  passes: 10
  batch_words: 6000
  learn_rate: 0.0025
  gold_share: 0.18
  last_passes: 3.5
  last_learn_rate: 0.001
  last_gold_share: 0.15
  vocabulary: 56000
  megabytes: 13.9

steps:
  # Confidence is calibrated on edited text too. Eleven of GUM's training documents (papers, lives,
  # interviews and news) are held out for that, so that its dev file stays a fair test.
  train:
    lines:
      - $data/treebanks/en_ewt/train.conllu.gz
      - $data/treebanks/en_gum/train.conllu.gz[:12629]
      - $data/treebanks/en_gum/train.conllu.gz[17779:75872]
      - $data/treebanks/en_gum/train.conllu.gz[81182:]
  dev:
    lines:
      - $data/treebanks/en_ewt/dev.conllu.gz
      - $data/treebanks/en_gum/train.conllu.gz[12629:17779]
      - $data/treebanks/en_gum/train.conllu.gz[75872:81182]
  # The last lines of each file are kept for timing and scoring, and en_core_trf learned the first.
  text:
    lines: ["$data/raw/en.txt.gz[9000:-5000]", "$data/raw/en-more.txt.gz[36000:-10000]"]
    shuffle: 0
  plain_text:
    lines: ["$text[:12000]"]
  other_text:
    lines: ["$text[12000:132000]"]
  hard_text: pick-text $other_text --model $earlier --words $hard_words --output $hard_text
  some_text:
    lines: ["$other_text[:60000]"]
  short_text: pick-text $some_text --model $earlier --words $short_words --short --output $short_text
  labelled:
    - label $plain_text --teacher $teacher --workers $workers --output $labelled/plain
    - label $hard_text --teacher $teacher --workers $workers --output $labelled/hard
    - label $short_text --teacher $teacher --workers $workers --output $labelled/short
  first_student: >-
    student $labelled --teacher $teacher --train $train --dev $dev --word-list $wordnet
    --start-from $earlier --passes $passes --batch-words $batch_words --learn-rate $learn_rate
    --gold-share $gold_share --vocabulary $vocabulary --megabytes $megabytes --device cpu
    --output $first_student --overwrite
  last_text:
    lines: ["$text[132000:150000]"]
  last_labelled:
    - label $last_text --teacher $teacher --workers $workers --output $last_labelled/last
    - label $plain_text --teacher $teacher --workers $workers --output $last_labelled/plain
    - label $short_text --teacher $teacher --workers $workers --output $last_labelled/short
  last_train: # EWT counts twice.
    lines: [$data/treebanks/en_ewt/train.conllu.gz, $train]
  student: >-
    student $last_labelled --teacher $teacher --train $last_train --dev $dev --word-list $wordnet
    --start-from $first_student --passes $last_passes --batch-words $batch_words
    --learn-rate $last_learn_rate --gold-share $last_gold_share --vocabulary $vocabulary
    --megabytes $megabytes --device cpu --output $student --overwrite

model: $student
scores:
  - {text: English-EWT test, gold: $data/treebanks/en_ewt/test.conllu.gz}
  - {text: "English-GUM, part of dev", gold: $data/treebanks/en_gum/dev.conllu.gz}
