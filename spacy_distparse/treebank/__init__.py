"""CoNLL-U files and their scores."""
