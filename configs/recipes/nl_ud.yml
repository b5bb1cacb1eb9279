# nl_ud: a student of nl_ud_trf. It needs packages/trf and the [transformers] extra.
folder: packages/nl/nl_ud/model
card: packages/nl/README.md
meta:
  description: Fast Dutch words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/nl_alpino/train.conllu.gz: 1f413445f9bc39b2617a2e4e7d1986a6
  treebanks/nl_alpino/dev.conllu.gz: 5d97298c43f8331a89fdc7592412c43a
  treebanks/nl_alpino/test.conllu.gz: e22e73c61e2335389426229f52954062
  raw/nl.txt.gz: e2b3e0e0183a27bdec985d0f9ca2a7ec

vars:
  teacher: nl_ud_trf
  passes: 13
  batch_words: 3000
  learn_rate: 0.006
  gold_share: 0.14
  vocabulary: 30000
  megabytes: 9.9

steps:
  gold: prepare-language nl --data $data --output $gold
  text: # The last lines are kept for timing.
    lines: ["$data/raw/nl.txt.gz[:-3000]"]
  labelled: label $text --teacher $teacher --workers $workers --output $labelled
  student: >-
    student $labelled --teacher $teacher --train $gold/train.conllu --dev $gold/dev.conllu
    --width 80 --passes $passes --batch-words $batch_words --learn-rate $learn_rate
    --gold-share $gold_share --vocabulary $vocabulary --megabytes $megabytes --device cpu
    --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    It is well behind its teacher. As in the treebank, verbs have no person or mood. A person can be
    labelled as a place. The preposition of an idiom (*aan de slag*) can be taken for a particle,
    which spoils the verb's lemma. Lemmas score low because they lack the compound marks of the
    treebank. A short sentence (*Hij lachte.*) can be joined to a quotation that follows it.
  about: Its `token.tag_` has CGN tags.
