"""A reader for each kind of input that is more than lines of text."""
