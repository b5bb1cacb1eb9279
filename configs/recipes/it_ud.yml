# it_ud: a student of it_ud_trf. It needs packages/trf and the [transformers] extra.
# The shipped weights learned from text in which a hyphen typed for a dash was not cut off.
folder: packages/it/it_ud/model
card: packages/it/README.md
meta:
  description: Fast Italian words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/it_markit/train.conllu.gz: d2b6819b7688a803ad5ed4145a01b02b
  treebanks/it_markit/dev.conllu.gz: 26bdae4596dc2fc97aa74d299e2c7704
  treebanks/it_markit/test.conllu.gz: b81b87566c9f5375cc803958bc2df85a
  treebanks/it_parlamint/test.conllu.gz: e6acb049e344e7928b16a5cd0d262a9a
  treebanks/it_twittiro/test.conllu.gz: 67c230c681379a42162c85f7fd34927e
  raw/it.txt.gz: c49a8d3319cefde229792ed05d5f9442

vars:
  teacher: it_ud_trf
  words: 900000
  passes: 8
  batch_words: 3000
  learn_rate: 0.006
  gold_share: 0.04
  vocabulary: 30000
  megabytes: 9.9

steps:
  gold: prepare-language it --data $data --output $gold
  text: # The last lines are kept for timing.
    lines: ["$data/raw/it.txt.gz[:-3000]"]
  labelled: label $text --teacher $teacher --max-words $words --workers $workers --output $labelled
  student: >-
    student $labelled --teacher $teacher --train $gold/train.conllu --dev $gold/dev.conllu
    --width 80 --passes $passes --batch-words $batch_words --learn-rate $learn_rate
    --gold-share $gold_share --vocabulary $vocabulary --megabytes $megabytes --device cpu
    --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    The score for lemmas is low because the test set gives most punctuation the lemma `[PUNCT]`. The
    partitive article (*della cioccolata*) is split as a preposition. A noun can get the lemma of
    its look-alike (*latte* gives *latta*), and the persons of a subjunctive can be confused. It is
    much weaker on tweets.
  about: Its `token.tag_` has the treebank's tags.
