# de_ud: a student of de_ud_trf. It needs packages/trf and the [transformers] extra. It starts from
# version 0.1.0 of de_ud, so install that or set `earlier` to its folder.
folder: packages/de/de_ud/model
card: packages/de/README.md
meta:
  description: Fast German words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/de_gsd/train.conllu.gz: aa642b5900f3dd6ce5859f7fa63583fd
  treebanks/de_gsd/dev.conllu.gz: 4db612a95c9b74038bea83dd6ba7f4d8
  treebanks/de_gsd/test.conllu.gz: a120cca78d2121ecd9ddab2882144ebb
  treebanks/de_gsd/pud.conllu.gz: 2c155c05528281ea6cdd488df04188c1
  entities/de_germeval-train.iob2.gz: 4b68a907b93ac75cd1d6b69c5f4a5382
  entities/de_germeval-dev.iob2.gz: fae286ed97ec4ac0a7849df9895160c4
  entities/de_germeval-test.iob2.gz: 420954baa35c9aaef509b18361b53ce0
  raw/de.txt.gz: 4a2ad2a46126df80f2f7cf53efc055d1
  raw/de-talk.txt.gz: 71d1077623bb97ddc72e79f8fbbf6808

vars:
  teacher: de_ud_trf
  earlier: de_ud
  first_words: 800000
  plain_words: 150000
  passes: 6
  batch_words: 4500
  learn_rate: 0.003
  gold_share: 0.04
  vocabulary: 26000
  megabytes: 9.9

steps:
  gold: prepare-language de --data $data --output $gold
  # The last lines of each file are kept for timing. The earlier student learned the first ones.
  talk_text:
    lines: ["$data/raw/de-talk.txt.gz[:-3000]"]
  first_text:
    lines: ["$data/raw/de.txt.gz[:32000]"]
  plain_text:
    lines: ["$data/raw/de.txt.gz[32000:39000]"]
  other_text:
    lines: ["$data/raw/de.txt.gz[39000:-3000]"]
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
    --entities $data/entities/de_germeval-train.iob2.gz
    --dev-entities $data/entities/de_germeval-dev.iob2.gz --start-from $earlier --passes $passes
    --batch-words $batch_words --learn-rate $learn_rate --gold-share $gold_share
    --vocabulary $vocabulary --megabytes $megabytes --device cpu --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    A headline without a full stop is often joined to a sentence that follows it on the same line. A
    capitalised interjection (*Igitt*) or noun can be read as a name. *Gestanden* gets the lemma
    *gestehen* even where it is *stehen*.
  about: Its `token.tag_` has STTS tags.
  credits: >-
    It started from version 0.1.0 of `de_ud`. That learned from the same treebank and from parts of
    the same text, and its teacher also from UD English-EWT (CC BY-SA 4.0, annotated by Silveira,
    Dozat, Manning, Schuster, Chi, Bauer, Connor, de Marneffe, Schneider, Bowman, Zhu and
    Galbraith). Its lemmas came in part from spacy-lookups-data 1.0.5 (MIT; see `LOOKUPS_LICENSE` in
    the model's folder).
