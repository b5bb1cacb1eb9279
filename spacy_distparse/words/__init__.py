"""Splitting text into a treebank's words. Nothing here imports spaCy or torch."""
