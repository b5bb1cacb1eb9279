"""What a model is, as data: its inputs, its description and its arrays."""
