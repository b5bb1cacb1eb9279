# en_core: a student of en_core_web_trf 3.8.0, with no treebank. A second student starts from the
# first, and half of its text is what the first found hardest. It needs that pipeline and WordNet
# 3.0. On one core of an AMD EPYC, the first labelling takes about 125 minutes and its student 55
# (with AVX2); the second labelling takes 95 and its student 75 (with AVX-512).
#
# This recipe can only approximate what made the shipped weights:
# - They come from version 0.1.0, which saved the second student's last weights, not its best.
#   Training differs between versions and between CPUs.
# - The order of the mixed text, and the line where it was split, were not recorded.
# - They are the better of two runs, by their score on GUM.
# - The confidence of their entities was fitted afterwards, on the text that
#   docs/parsing/confidence.md describes.
folder: spacy_distparse/bundled_core
card: spacy_distparse/bundled_core/README.md
meta:
  description: English with spaCy's tokens, labels, tags, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  raw/en.txt.gz: 96fccd62fb025e7fb7610ce64af3447a
  raw/en-more.txt.gz: 2d560d78dfd03fea1251f634d4cfe21e

vars:
  teacher: en_core_web_trf
  wordnet: /usr/share/wordnet
  shard_words: 25000
  first_words: 1525000 # from each file
  first_passes: 8
  hard_words: 3000000
  plain_words: 2800000
  passes: 14

steps:
  # The last lines of each file are kept for timing and scoring.
  some_text:
    lines: ["$data/raw/en.txt.gz[:-5000]"]
  more_text:
    lines: ["$data/raw/en-more.txt.gz[:-10000]"]
  first_labelled:
    - >-
      label $some_text --teacher $teacher --int8 --shard-words $shard_words
      --max-words $first_words --workers $workers --output $first_labelled/en
    - >-
      label $more_text --teacher $teacher --int8 --shard-words $shard_words
      --max-words $first_words --workers $workers --output $first_labelled/en-more
  first_student: >-
    student $first_labelled --teacher $teacher --names spacy --word-list $wordnet
    --passes $first_passes --output $first_student --overwrite
  mixed_text:
    lines: [$some_text, $more_text]
    shuffle: 0
  plain_text:
    lines: ["$mixed_text[:82000]"]
  other_text: # about 9.7 million words
    lines: ["$mixed_text[82000:]"]
  hard_text: >-
    pick-text $other_text --model $first_student --words $hard_words
    --labels nsubj,nsubjpass,dobj --output $hard_text
  labelled:
    - >-
      label $hard_text --teacher $teacher --int8 --shard-words $shard_words
      --workers $workers --output $labelled/hard
    - >-
      label $plain_text --teacher $teacher --int8 --shard-words $shard_words
      --max-words $plain_words --workers $workers --output $labelled/plain
  student: >-
    student $labelled --teacher $teacher --names spacy --word-list $wordnet
    --start-from $first_student --vocabulary 60000 --device cpu --batch-words 6000
    --passes $passes --output $student --overwrite
  test_text: # about 50,000 tokens
    lines: ["$data/raw/en-more.txt.gz[-950:]"]
  test_trees: label $test_text --teacher $teacher --output $test_trees

model: $student
scores:
  - {text: "en_core_web_trf's trees", gold: $test_trees, inputs: [raw text], punctuation: false}
