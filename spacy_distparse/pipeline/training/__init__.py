"""Corpora, targets, losses and the Thinc adapter."""
