"""Training a teacher, labelling text with it, and training its student."""
