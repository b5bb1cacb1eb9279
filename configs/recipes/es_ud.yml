# es_ud: a student of es_ud_trf. It needs packages/trf and the [transformers] extra. It starts from
# version 0.1.0 of es_ud, so install that or set `earlier` to its folder.
# The shipped weights learned from text in which a hyphen typed for a dash was not cut off.
folder: packages/es/es_ud/model
card: packages/es/README.md
meta:
  description: Fast Spanish words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/es_gsd/train.conllu.gz: af9dbc5acd1ca32d8d36aeceb17b28d6
  treebanks/es_gsd/dev.conllu.gz: 6fd5c39d5c9f391f0c6238ddbaf44ce0
  treebanks/es_gsd/test.conllu.gz: bb70f0545e0b6aad7b9bbd2ccffcf126
  treebanks/es_ancora/test.conllu.gz: 10ff585acbd8867805a06feaf4c783b6
  treebanks/es_coser/test.conllu.gz: 834f836f648fadac3a47fa08fb9450ce
  entities/es_ancora-train.iob2.gz: 0768c74f871912facb0c615441cf7655
  entities/es_ancora-dev.iob2.gz: d3fec5106811c902f843725544b14f07
  entities/es_ancora-test.iob2.gz: 3e9937a15749c7eb3c2fa8d48a94acbc
  raw/es.txt.gz: f8aa80488e12d07ce5a44f5c4ea1ffa7
  raw/es-talk.txt.gz: eda8f8b9ca1ff4254f6b81d108ce8dd7

vars:
  teacher: es_ud_trf
  earlier: es_ud
  first_words: 800000
  plain_words: 150000
  passes: 6
  batch_words: 4500
  learn_rate: 0.003
  gold_share: 0.04
  vocabulary: 30000
  megabytes: 9.9

steps:
  gold: prepare-language es --data $data --no-xpos --output $gold
  # The last lines of each file are kept for timing. The earlier student learned the first ones.
  talk_text:
    lines: ["$data/raw/es-talk.txt.gz[:-3000]"]
  first_text:
    lines: ["$data/raw/es.txt.gz[:32000]"]
  plain_text:
    lines: ["$data/raw/es.txt.gz[32000:39000]"]
  other_text:
    lines: ["$data/raw/es.txt.gz[39000:-3000]"]
  hard_text: pick-text $other_text --model $earlier --words 600000 --output $hard_text
  labelled:
    - label $talk_text --teacher $teacher --workers $workers --output $labelled/talk
    - label $hard_text --teacher $teacher --workers $workers --output $labelled/hard
    - >-
      label $first_text --teacher $teacher --max-words $first_words --workers $workers
      --output $labelled/first
    - >-
      label $plain_text --teacher $teacher --max-words $plain_words --workers $workers
      --output $labelled/plain
  student: >-
    student $labelled --teacher $teacher --train $gold/train.conllu --dev $gold/dev.conllu
    --entities $data/entities/es_ancora-train.iob2.gz
    --dev-entities $data/entities/es_ancora-dev.iob2.gz --start-from $earlier --passes $passes
    --batch-words $batch_words --learn-rate $learn_rate --gold-share $gold_share
    --vocabulary $vocabulary --megabytes $megabytes --device cpu --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    A name's lemma is in lower case, as in the treebank. A command that is spelled as another form
    (*muestra*) can be missed, and one that is typed without its accent (*comprame*) gets the wrong
    person. It is much weaker on transcribed speech.
  credits: >-
    It started from version 0.1.0 of `es_ud`. That learned from the same treebank and from parts of
    the same text, and its teacher also from UD English-EWT (CC BY-SA 4.0, annotated by Silveira,
    Dozat, Manning, Schuster, Chi, Bauer, Connor, de Marneffe, Schneider, Bowman, Zhu and
    Galbraith). Its lemmas came in part from spacy-lookups-data 1.0.5 (MIT; see `LOOKUPS_LICENSE` in
    the model's folder).
