"""Finishing a recipe that makes a model for each of many languages, all on one set of weights."""
