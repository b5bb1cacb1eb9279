"""Reading, parsing and writing a corpus."""
