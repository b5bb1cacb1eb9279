"""Tokens that stay whole in a Doc and stand for several words, as German "am" does."""
