# fr_ud: a student of fr_ud_trf. It needs packages/trf and the [transformers] extra. It starts from
# version 0.1.0 of fr_ud, so install that or set `earlier` to its folder.
# The shipped weights learned from text in which a hyphen typed for a dash was not cut off.
folder: packages/fr/fr_ud/model
card: packages/fr/README.md
meta:
  description: Fast French words, sentences, Universal Dependencies trees, lemmas and entities
  license: CC BY-SA 4.0
  version: 0.2.0

data:
  treebanks/fr_gsd/train.conllu.gz: 924018170cdf3b1b6b53eed6a2007dcf
  treebanks/fr_gsd/dev.conllu.gz: a07f742b309bd22ad8d1cada7ffa9ec8
  treebanks/fr_gsd/test.conllu.gz: f8ff731ad0ee709e3e17938332edb839
  treebanks/fr_sequoia/test.conllu.gz: eba775f5832c8a9d021ae68c762edc18
  treebanks/fr_rhapsodie/test.conllu.gz: 9045714252b71969138a3dd86d9992f7
  treebanks/fr_parisstories/test.conllu.gz: 28a62a3ad09ebaa94cc4469759d5d381
  treebanks/fr_fqb/test.conllu.gz: 45094e4a98129f03f4dcf91d7fbbd2dd
  entities/fr_winer-train.iob2.gz: 8c4eaf8581ee3a027f14674c6b925588
  entities/fr_winer-dev.iob2.gz: 32cc64d8bd54e3c4a8b9322e70b4468e
  entities/fr_winer-test.iob2.gz: a26efe2e6e993bdcbc1c19adee43a8ad
  raw/fr.txt.gz: d539f499e0b8aeebef03795284c1bbf9
  raw/fr-talk.txt.gz: 13974a6d5c635e669b33976255003ee6

vars:
  teacher: fr_ud_trf
  earlier: fr_ud
  first_words: 800000
  plain_words: 150000
  passes: 6
  batch_words: 4500
  learn_rate: 0.003
  gold_share: 0.05
  vocabulary: 30000
  megabytes: 9.9

steps:
  gold: prepare-language fr --data $data --no-xpos --output $gold
  # The last lines of each file are kept for timing. The earlier student learned the first ones.
  talk_text:
    lines: ["$data/raw/fr-talk.txt.gz[:-3000]"]
  first_text:
    lines: ["$data/raw/fr.txt.gz[:69000]"]
  plain_text:
    lines: ["$data/raw/fr.txt.gz[69000:83000]"]
  other_text:
    lines: ["$data/raw/fr.txt.gz[83000:-3000]"]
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
    --entities $data/entities/fr_winer-train.iob2.gz
    --dev-entities $data/entities/fr_winer-dev.iob2.gz --start-from $earlier --passes $passes
    --batch-words $batch_words --learn-rate $learn_rate --gold-share $gold_share
    --vocabulary $vocabulary --megabytes $megabytes --device cpu --output $student --overwrite

model: $student
distilled:
  family: xx_ud_trf
  weaknesses: >-
    It is much weaker on transcribed speech than on writing. The partitive *du* is sometimes split
    into *de le* (*boit du thé*). A subjunctive that is spelled as the indicative can be missed. A
    word that is wrongly tagged as a verb can get an invented lemma.
  credits: >-
    It started from version 0.1.0 of `fr_ud`. That learned from the same treebank and from parts of
    the same text, and its teacher also from UD English-EWT (CC BY-SA 4.0, annotated by Silveira,
    Dozat, Manning, Schuster, Chi, Bauer, Connor, de Marneffe, Schneider, Bowman, Zhu and
    Galbraith). Its lemmas came in part from spacy-lookups-data 1.0.5 (MIT; see `LOOKUPS_LICENSE` in
    the model's folder).
