# en_core: a student of en_core_trf and of en_core_web_trf 3.8.0, with no gold labels. It needs
# those two, the [transformers] extra and WordNet 3.0. It starts from version 0.1.0 of en_core, so
# set `earlier` to that model's folder. On one core of an AMD EPYC (Zen 5), labelling takes about
# 22 minutes and the student 12.
#
# Training differs between versions and between CPUs, so expect close scores. What en_core_web_trf
# labels here is the text of en_core_trf.yml, whose notes on it hold too.
folder: spacy_distparse/bundled_core
card: spacy_distparse/bundled_core/README.md
meta:
  description: English with spaCy's tokens, labels, tags, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/en_ewt/train.conllu.gz: fa9865539033efcf99ea90f8b93d6646
  raw/en.txt.gz: 96fccd62fb025e7fb7610ce64af3447a
  raw/en-more.txt.gz: 2d560d78dfd03fea1251f634d4cfe21e

vars:
  teacher: en_core_trf
  first_teacher: en_core_web_trf
  earlier: en_core
  wordnet: /usr/share/wordnet
  hard_words: 1300000
  short_words: 150000
  varied_words: 150000
  passes: 6
  batch_words: 6000
  learn_rate: 0.0015
  vocabulary: 60000
  megabytes: 13.9

steps:
  # The last lines of each file are kept for timing and scoring, and en_core_trf learned the first.
  text:
    lines: ["$data/raw/en.txt.gz[9000:-5000]", "$data/raw/en-more.txt.gz[36000:-10000]"]
    shuffle: 0
  plain_text:
    lines: ["$text[132000:140000]"]
  other_text:
    lines: ["$text[140000:]"]
  hard_text: pick-text $other_text --model $earlier --words $hard_words --output $hard_text
  some_text:
    lines: ["$other_text[:60000]"]
  short_text: pick-text $some_text --model $earlier --words $short_words --short --output $short_text
  first_plain_text:
    lines: ["$data/raw/en.txt.gz[:1900]", "$data/raw/en-more.txt.gz[:7200]"]
    shuffle: 0
  first_other_text:
    lines: ["$data/raw/en.txt.gz[1900:9000]", "$data/raw/en-more.txt.gz[7200:36000]"]
  first_hard_text: >-
    pick-text $first_other_text --model $earlier --words 400000 --output $first_hard_text
  labelled:
    - label $plain_text --teacher $teacher --workers $workers --output $labelled/plain
    - label $hard_text --teacher $teacher --workers $workers --output $labelled/hard
    - label $short_text --teacher $teacher --workers $workers --output $labelled/short
    - >- # Only its text is read, for the e-mail and reviews that the other files lack.
      label $data/treebanks/en_ewt/train.conllu.gz --teacher $teacher --workers $workers
      --output $labelled/ewt
    - >-
      label $first_plain_text --teacher $first_teacher --int8 --shard-words 25000
      --workers $workers --output $labelled/first/plain
    - >-
      label $first_hard_text --teacher $first_teacher --int8 --shard-words 25000
      --max-words 300000 --workers $workers --output $labelled/first/hard
    - >-
      vary-entities $labelled --teacher $teacher --wordnet $wordnet --words $varied_words
      --output $labelled/varied/varied.conllu.gz
  # The dev shard is ordinary text that en_core_web_trf labelled, and is not trained on.
  student: >-
    student $labelled --teacher $teacher --dev $labelled/first/plain/shard-000015.conllu.gz
    --names spacy --word-list $wordnet --start-from $earlier --passes $passes
    --batch-words $batch_words --learn-rate $learn_rate --vocabulary $vocabulary
    --megabytes $megabytes --device cpu --output $student --overwrite
  test_text: # about 50,000 tokens
    lines: ["$data/raw/en-more.txt.gz[-950:]"]
  test_trees: label $test_text --teacher $first_teacher --output $test_trees

model: $student
scores:
  - {text: "en_core_web_trf's trees", gold: $test_trees, inputs: [raw text], punctuation: false}
