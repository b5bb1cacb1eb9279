"""Training a pipeline on a treebank, and fine-tuning one on corrections."""
