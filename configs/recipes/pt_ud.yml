# pt_ud: a student of pt_ud_trf. It needs packages/trf and the [transformers] extra. It starts from
# version 0.1.0 of pt_ud, so install that or set `earlier` to its folder.
# The shipped weights learned from text in which a hyphen typed for a dash was not cut off.
folder: packages/pt/pt_ud/model
card: packages/pt/README.md
meta:
  description: Fast Portuguese words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/pt_bosque/train.conllu.gz: 2883aa3948d02a42745cf123a36f5769
  treebanks/pt_bosque/dev.conllu.gz: ed8aab1bbea0e613bbb84dec1252e79e
  treebanks/pt_bosque/test.conllu.gz: a1fcae6c1a14d3626f7ce095d4f82c1e
  treebanks/pt_porttinari/test.conllu.gz: 7ab87c8e7e573f0832090292a75fdbe2
  treebanks/pt_dantestocks/test.conllu.gz: b8e3e8a2a582bf4aac6ded21685ac719
  treebanks/pt_petrogold/test.conllu.gz: 851722846a565f23dc9c498f848e7642
  treebanks/pt_gsd/test.conllu.gz: 33cb6b79bc6c93befd25f5c1f3ed365b
  entities/pt_bosque-train.iob2.gz: 25d80ae20ba3cf6e47bd7440f565eb57
  entities/pt_bosque-dev.iob2.gz: 2ad451d4e87a9aa4f709ac0d91951909
  entities/pt_bosque-test.iob2.gz: 02268ab7f1f26244d2991abbd4375426
  raw/pt.txt.gz: 33a748580b65b4e47de92a2acc9a039a
  raw/pt-talk.txt.gz: c9e326d107ab7a2c2562f759b9962d10

vars:
  teacher: pt_ud_trf
  earlier: pt_ud
  first_words: 800000
  plain_words: 150000
  passes: 6
  batch_words: 4500
  learn_rate: 0.003
  gold_share: 0.15
  vocabulary: 30000
  megabytes: 9.9

steps:
  gold: prepare-language pt --data $data --no-xpos --output $gold
  # The last lines of each file are kept for timing. The earlier student learned the first ones.
  talk_text:
    lines: ["$data/raw/pt-talk.txt.gz[:-3000]"]
  first_text:
    lines: ["$data/raw/pt.txt.gz[:39000]"]
  plain_text:
    lines: ["$data/raw/pt.txt.gz[39000:47000]"]
  other_text:
    lines: ["$data/raw/pt.txt.gz[47000:-3000]"]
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
    --start-from $earlier --passes $passes --batch-words $batch_words --learn-rate $learn_rate
    --gold-share $gold_share --vocabulary $vocabulary --megabytes $megabytes --device cpu
    --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    A negative or polite command is often read as a subjunctive, and the first and third persons of
    a subjunctive can be confused. It can end a sentence after a rare abbreviation (*Profa.*), and
    takes set phrases apart (*de repente*).
  credits: >-
    It started from version 0.1.0 of `pt_ud`. That learned from the same treebank and from parts of
    the same text, and its teacher also from UD English-EWT (CC BY-SA 4.0, annotated by Silveira,
    Dozat, Manning, Schuster, Chi, Bauer, Connor, de Marneffe, Schneider, Bowman, Zhu and
    Galbraith). Its lemmas came in part from spacy-lookups-data 1.0.5 (MIT; see `LOOKUPS_LICENSE` in
    the model's folder).
