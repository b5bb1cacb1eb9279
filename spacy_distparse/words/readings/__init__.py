"""Which bundles of features a word can have, by its UPOS and its form."""
