# zh_ud: a student of zh_ud_trf. It needs packages/trf and the [transformers] extra.
folder: packages/zh/zh_ud/model
card: packages/zh/README.md
meta:
  description: Fast Chinese words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/zh_gsdsimp/train.conllu.gz: 6eb09f272420a5484cb366c175974c8d
  treebanks/zh_gsdsimp/dev.conllu.gz: f3fdcc640570edf0a39412c8fe3633ce
  treebanks/zh_gsdsimp/test.conllu.gz: 6b92ff89ceb0e3808b257ef5c28036e7
  entities/zh_gsdsimp-train.iob2.gz: 12f8920604b9c3f2c2c7872798714010
  entities/zh_gsdsimp-dev.iob2.gz: cbbadeb942296a875651931a29a7656f
  entities/zh_gsdsimp-test.iob2.gz: 1951c1dc77acb02f149f6ed5af90140f
  raw/zh.txt.gz: c88e2b7723b3ebd98611206c20047987

vars:
  teacher: zh_ud_trf
  passes: 8
  batch_words: 3000
  learn_rate: 0.006
  gold_share: 0.06
  vocabulary: 30000
  megabytes: 9.9

steps:
  gold: prepare-language zh --data $data --no-xpos --output $gold
  text: # The last lines are kept for timing.
    lines: ["$data/raw/zh.txt.gz[:-3000]"]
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
    It has few features, and learned simplified characters only. Words are sometimes cut wrongly
    around names and verbs (*出过国*). As in the treebank, the lemma of a negated verb lacks its
    negation (*不能* gives *能*), which is wrong for an idiom.
