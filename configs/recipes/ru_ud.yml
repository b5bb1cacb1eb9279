# ru_ud: a student of ru_ud_trf. It needs packages/trf and the [transformers] extra.
# The shipped weights learned from text in which a hyphen typed for a dash was not cut off.
folder: packages/ru/ru_ud/model
card: packages/ru/README.md
meta:
  description: Fast Russian words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/ru_taiga/train.conllu.gz: 7f95a52d8e02bf2a19373be12069d376
  treebanks/ru_taiga/dev.conllu.gz: 8448482551b77d2bcdd96deb07da986c
  treebanks/ru_taiga/test.conllu.gz: bb3db89243e8522beb07d14ff845af0c
  entities/ru_wikiner-train.iob2.gz: e5d37ed52b3c49e29e5f301b55ecdc9a
  entities/ru_wikiner-dev.iob2.gz: 700455440ea02dc7135aed820de8461b
  entities/ru_wikiner-test.iob2.gz: 4be6f30e07c93e7ab3ebc15646c908f4
  raw/ru.txt.gz: 4756b2698655587a64f419bcaf1efe6c

vars:
  teacher: ru_ud_trf
  passes: 10
  batch_words: 3000
  learn_rate: 0.006
  gold_share: 0.05
  vocabulary: 32000
  megabytes: 9.9

steps:
  gold: prepare-language ru --data $data --no-xpos --output $gold
  text: # The last lines are kept for timing.
    lines: ["$data/raw/ru.txt.gz[:-3000]"]
  labelled: label $text --teacher $teacher --workers $workers --output $labelled
  student: >-
    student $labelled --teacher $teacher --train $gold/train.conllu --dev $gold/dev.conllu
    --entities $data/entities/ru_wikiner-train.iob2.gz
    --dev-entities $data/entities/ru_wikiner-dev.iob2.gz --width 80 --passes $passes
    --batch-words $batch_words --learn-rate $learn_rate --gold-share $gold_share
    --vocabulary $vocabulary --megabytes $megabytes --device cpu --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    It is far behind its teacher on the test set, which is informal text. It has no
    word list, so verbs whose stem changes get invented lemmas (*ищешь*, *съем*, *смеются*).
