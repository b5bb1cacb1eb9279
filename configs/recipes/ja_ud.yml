# ja_ud: a student of ja_ud_trf. It needs packages/trf and the [transformers] extra.
#
# The shipped weights learned less of their sentence boundaries from the treebank than this teaches.
folder: packages/ja/ja_ud/model
card: packages/ja/README.md
meta:
  description: Fast Japanese words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/ja_gsd/train.conllu.gz: c7d415dea07c8ed1eed564557f15f52d
  treebanks/ja_gsd/dev.conllu.gz: a7b3cd891c70ad43b2282e5366d169d5
  treebanks/ja_gsd/test.conllu.gz: 776a1838a3f672c8b1e05ee2bd4a7361
  entities/ja_gsd-train.iob2.gz: 7266dedf29cc7676f4c8b03c4d440ee4
  entities/ja_gsd-dev.iob2.gz: bc123b95f183fa484f210d0f3462a823
  entities/ja_gsd-test.iob2.gz: c02f8d5861346a1aa5d3a65fce606402
  raw/ja.txt.gz: 556c31856db8c0a03270d081be42379a

vars:
  teacher: ja_ud_trf
  words: 1100000
  passes: 10
  batch_words: 3000
  learn_rate: 0.006
  gold_share: 0.15
  vocabulary: 28000
  megabytes: 9.9

steps:
  gold: prepare-language ja --data $data --output $gold
  text: # The last lines are kept for timing.
    lines: ["$data/raw/ja.txt.gz[:-3000]"]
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
    It has almost no features. Set phrases of chat are taken apart (*なるほど*), and words in kana can
    be cut wrongly (*しかくれ*). Where two verbs share a form, it can give the wrong lemma (*行った*).
  about: Its `token.tag_` has UniDic tags.
